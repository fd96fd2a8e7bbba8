"""The settings of the `stress` director."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field

from hordehost_director.directors.fields import Amount, Duration, Pool, Share, Span
from hordehost_director.scenario.directors import DirectorSettings
from hordehost_director.scenario.fields import About, Metres, Population, Seconds, Settings, Whole
from hordehost_director.scenario.spawning import PatternName
from hordehost_world.nav import NavMesh, Spot
from hordehost_world.nav.distance_field import DistanceField


class Strain(Settings):
    """What moves a player's stress, which is from 0 to 1."""

    damage: Amount = 2.0
    """What losing a full bar of health adds."""
    down: Share = 1.0
    """What going down adds."""
    kill: Share = 0.06
    """What an enemy's death adds at no distance. It falls to nothing at `combat_radius`."""
    combat_radius: Annotated[Metres, Field(gt=0)] = 10.0
    """A player is in combat while an enemy that is chasing is this close."""
    calm_after: Seconds = 2.0
    """Seconds for which a player stays in combat after that, a hit or a nearby kill."""
    decay: Duration = 30.0
    """Seconds out of combat in which full stress drains away."""


class Wanderers(Settings):
    """Enemies that mill about ahead of the party until they notice it."""

    count: Population = 12
    """How many are kept waiting."""
    pool: Pool = {"grunt": 1.0}
    """Kinds with their weights."""
    notice: Metres = 9.0
    """One gives chase when a player is this close, or when it is hurt."""
    forget: Metres = 50.0
    """One that is this far from every player, and out of sight, expires."""


class Mobs(Settings):
    """Crowds that rush the party."""

    size: Span[Annotated[Whole, Field(ge=1, le=1000)]] = [20, 30]
    """How many are in one."""
    every: Span[Duration] = [90.0, 180.0]
    """Seconds from one to the next. One that falls due in a respite waits for its end."""
    in_crescendo: Span[Duration] = [8.0, 12.0]
    """The same, during a crescendo."""
    from_behind: Share = 0.75
    """The chance that one comes from nearer the start than its target is."""
    gap: Annotated[Seconds, Field(le=10)] = 0.1
    """Seconds between its members."""
    pool: Pool = {"runner": 1.0}
    """Kinds with their weights."""


class Specials(Settings):
    """Dangerous enemies that come one at a time."""

    slots: Annotated[Whole, Field(ge=0, le=64)] = 2
    """How many can be out at once."""
    cooldown: Span[Seconds] = [25.0, 50.0]
    """Seconds for which a slot stays empty, at first and after its special is gone."""
    alone: Metres = 12.0
    """A player this far from all the others is alone, and is the one that they go for."""
    pool: Pool = {"pouncer": 1.0, "bloater": 1.0}
    """Kinds with their weights."""


class StressSettings(DirectorSettings):
    """Builds up until a player's stress peaks, then fades and gives the party a respite."""

    about = About(
        family="reactive",
        description="Wanderers, mobs and specials along a journey, paced by each player's stress.",
        tags=["stress", "mobs", "specials", "progress", "hidden"],
        genres=["coop", "horde_mode", "survival"],
    )
    words = ("build_up", "sustain", "fade", "relax", "crescendo")

    type: Literal["stress"]
    """Which director this is."""
    pattern: PatternName = "offscreen"
    """It gives the entrance and effect. Enemies appear at any `points` that it lists, unless it
    is `ring` or `offscreen`, and otherwise at hidden spots."""
    distance: Span[Metres] = [14.0, 32.0]
    """How far from their target enemies appear."""
    strain: Strain = Strain()
    """What moves stress."""
    threshold: Annotated[Share, Field(gt=0)] = 0.8
    """The stress of any one player that ends the build-up."""
    sustain: Span[Seconds] = [3.0, 5.0]
    """Seconds for which the pressure stays on after that."""
    relax: Span[Seconds] = [30.0, 45.0]
    """Seconds of respite, from the lull."""
    move_on: Metres = 60.0
    """The progress by which the party can end a respite early."""
    wanderers: Wanderers = Wanderers()
    """Those that wait ahead."""
    mobs: Mobs = Mobs()
    """Those that come in crowds."""
    specials: Specials = Specials()
    """Those that come alone."""
    max_alive: Population = 90
    """No mob or wanderer comes that would make more than this. 0 is no limit."""

    def layout(self, mesh: NavMesh, start: Spot, points: Mapping[str, Spot]) -> DistanceField:
        return DistanceField(mesh, start)
