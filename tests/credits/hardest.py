"""The composition that takes longest."""

from hordehost_director.directors.credits.composition import Capacity, Composer, Price
from hordehost_director.directors.credits.settings import CARDS_MAX, CreditsSettings


def hardest_composition(stream):
    """Returns a call that must try nearly every mix of 32 cards to learn that none will do.

    One card is too dear, and no five others reach the price, so no bound cuts the search short.
    """
    cards = {f"card{n}": {"cost": 10 + n} for n in range(CARDS_MAX - 1)} | {"dear": {"cost": 9999}}
    settings = CreditsSettings.model_validate({"type": "credits", "cards": cards})
    composer = Composer(settings, settings.exploration)
    return lambda: composer.compose("procedural", Price(1000, 1001), Capacity(16, {}), stream)
