"""A game's interface, as properties that clients draw. docs/interface.md has their format."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

from hordehost_director.core.errors import Refusal
from hordehost_director.scripting.arguments import Check, Position, between, checks_arguments, known
from hordehost_director.scripting.enemies import Enemy
from hordehost_director.scripting.game import Game
from hordehost_director.scripting.objects import GameObject, find_object
from hordehost_director.scripting.players import Player
from hordehost_director.scripting.props import ROOM, PropertyStore, Props
from hordehost_director.scripting.values import NAME_CHARS_MAX, Json
from hordehost_protocol.encoding import unpack

PREFIX = "ui."
CARDS_MAX = 9
TEXT_CHARS_MAX = 200
SLACK_M = 1.0
"""Added to each distance that is checked, since a client sees its player ahead of the host."""
AIM = ("position", "yaw")
"""The parameters of a handler that a client fills in."""


def _text(words: str, pattern: str) -> Check:
    fits = re.compile(pattern, re.DOTALL).fullmatch

    def convert(value: Any) -> str:
        if not fits(value):
            raise ValueError
        return str.__str__(value)

    return Check(words, convert)


_NAME_CHARS_MAX = NAME_CHARS_MAX - len(PREFIX)
_TEXT = _text(f"text of up to {TEXT_CHARS_MAX} characters", f".{{0,{TEXT_CHARS_MAX}}}")
Text = Annotated[str, _TEXT]
Name = Annotated[str, _text(f"1 to {_NAME_CHARS_MAX} characters", f".{{1,{_NAME_CHARS_MAX}}}")]
Key = Annotated[str, _text("a digit, or a capital letter but W, A, S or D", "(?![WASD])[A-Z0-9]")]
Args = Annotated[Mapping[str, Json], Check("a dict", lambda value: {**value})]
Metres = Annotated[float, between(0, 10_000)]
Price = Annotated[float, between(0, 2**53)]
Place: TypeAlias = Position | Player | Enemy | GameObject
Tone: TypeAlias = Literal["plain", "good", "warning", "danger"]


class Card(NamedTuple):
    """One of the things that a choice offers."""

    value: str
    """What the message gets as `card`."""
    title: str
    text: str = ""
    color: str | None = None


@checks_arguments
class Interface:
    """The elements that the whole room sees, or one player. Each replaces any other of its name."""

    __slots__ = ("_owner", "_run")

    def __init__(self, owner: Game[Any] | Player) -> None:
        self._owner, self._run = owner, owner._run

    def objective(
        self,
        text: Text,
        at: Place | None = None,
        *,
        radius: Metres | None = None,
        name: Name = "objective",
    ) -> None:
        """A line that says what to do, and a marker where."""
        self._set(name, "objective", label=text, radius=radius, **self._located(at))

    def bar(
        self,
        name: Name,
        label: Text,
        value: float | str | Enemy | GameObject,
        maximum: float | str = 1,
        *,
        color: Text | None = None,
    ) -> None:
        """Text names a property to follow. An enemy or an object shows its health."""
        if isinstance(value, Enemy | GameObject):
            self._set(name, "bar", label=label, color=color, of=_reference(value))
        else:
            self._set(name, "bar", label=label, color=color, value=value, maximum=maximum)

    def counter(
        self, name: Name, label: Text, value: float | None = None, *, color: Text | None = None
    ) -> None:
        """Without a `value` it follows the property `name`."""
        self._set(name, "counter", label=label, value=name if value is None else value, color=color)

    def countdown(
        self, name: Name, label: Text, seconds: Annotated[float, between(0, 1e9)]
    ) -> None:
        """It shows until the time is up."""
        match = self._run.match
        ends_tick = match.tick + match.timeline.ticks(seconds)
        self._set(name, "countdown", label=label, ends_tick=ends_tick)

    def prompt(
        self,
        name: Name,
        label: Text,
        message: str,
        at: Place,
        *,
        within: Metres = 2.0,
        key: Key = "E",
        args: Args | None = None,
        price: Price = 0,
        currency: Name = "gold",
        repeat: Annotated[float, between(0.1, 60)] | None = None,
    ) -> None:
        """Near a place, a key sends a message. With `repeat`, it does so that often while held."""
        sends = self._sending(message, args, price, currency) | self._located(at)
        self._set(name, "prompt", label=label, key=key, within=within, repeat=repeat, **sends)

    def action(
        self,
        name: Name,
        label: Text,
        message: str,
        key: Key,
        *,
        args: Args | None = None,
        price: Price = 0,
        currency: Name = "gold",
        reach: Metres | None = None,
        preview: Metres | str | None = None,
    ) -> None:
        """Anywhere, a key sends a message. `preview` is a radius or a type of object."""
        if isinstance(preview, str):
            known("type of object", preview, self._run.match.compiled.scenario.objects)
        sends = self._sending(message, args, price, currency)
        self._set(name, "action", label=label, key=key, reach=reach, preview=preview, **sends)

    def choice(self, name: Name, title: Text, message: str, cards: Sequence[Card]) -> None:
        """Picking a card sends the message, with the card's `value` as `card`."""
        if not 0 < len(cards) <= CARDS_MAX or not all(isinstance(each, Card) for each in cards):
            raise ValueError(f"cards should be 1 to {CARDS_MAX} of Card, not {cards!r:.60}")
        self._aim_of(message, {"card": None})
        offered = [
            {part: _TEXT(f"a card's {part}", text) for part, text in _given(card._asdict()).items()}
            for card in cards
        ]
        self._set(name, "choice", label=title, message=message, cards=offered)

    def notice(self, text: Text, tone: Tone = "plain") -> None:
        """A line that shows for a moment."""
        send = self._owner.tell if isinstance(self._owner, Player) else self._owner.emit
        send(f"{PREFIX}notice", text=text, tone=tone)

    def remove(self, name: Name) -> None:
        """It need not be there."""
        self._owner.props[PREFIX + name] = None

    def shows(self, name: Name) -> bool:
        """Whether it has an element of that name. A player also has the room's."""
        return self._find(name) is not None

    def cards(self, name: Name) -> list[Card]:
        """Those that a choice offers. There are none unless it shows."""
        return [Card(**each) for each in (self._find(name) or {}).get("cards", ())]

    def require(self, name: str, position: Position | None = None) -> None:
        """Raises `Refusal` unless the player may use a prompt or an action, aimed at `position`."""
        self._usable(name, position)

    def use(self, name: str, position: Position | None = None) -> None:
        """As `require`, and then takes the price."""
        element = self._usable(name, position)
        if "price" in element:
            self._holder_of(element["currency"])[element["currency"]] -= element["price"]

    def pick(self, name: str, card: str) -> None:
        """Removes a choice. Raises `Refusal` unless it offered that card."""
        if not any(each.value == card for each in self.cards(name)):
            raise Refusal("That is not on offer")
        del self._holder_of(PREFIX + name)[PREFIX + name]

    def _set(self, name: str, sort: str, **fields: Json) -> None:
        self._owner.props[PREFIX + name] = {"type": sort, **_given(fields)}

    def _holder_of(self, key: str) -> Props:
        """A player's own property comes before the room's."""
        own = self._owner.props
        return own if key in own else Props(self._run.properties, ROOM)

    def _find(self, name: str) -> Mapping[str, Any] | None:
        return self._holder_of(PREFIX + name).get(PREFIX + name) or None

    def _located(self, place: Place | None) -> dict[str, Json]:
        if place is None:
            return {}
        if isinstance(place, Player | Enemy | GameObject):
            return {"at": _reference(place)}
        return {"at": [*place]}

    def _position_of(self, at: Any) -> Position | None:
        if not isinstance(at, Mapping):
            return tuple(at)
        if "object" in at:
            thing = find_object(self._run, at["object"])
            return thing.position if thing and thing.exists else None
        run = self._run
        actor = run.find_enemy(at["enemy"]) if "enemy" in at else run.players.get(at["seat"])
        return actor.position if actor else None

    def _sending(
        self, message: str, args: Args | None, price: float, currency: str
    ) -> dict[str, Json]:
        aim = self._aim_of(message, args or {})
        cost: dict[str, Json] = {"price": price, "currency": currency} if price else {}
        return {"message": message, "args": args or None, "aim": aim or None, **cost}

    def _aim_of(self, message: str, args: Args) -> list[str]:
        """What a client adds to `args`. Raises unless players can send the message with them."""
        messages = self._run.match.compiled.public["messages"]
        takes = messages[known("players' message", message, messages)]
        for name in args:
            known(f"{message} argument", name, takes)
        return [name for name in AIM if name in takes and name not in args]

    def _usable(self, name: str, aimed_at: Position | None) -> Mapping[str, Any]:
        player, element = self._owner, self._find(name)
        if not isinstance(player, Player):
            raise ValueError("only a player can use a prompt or an action; write ui(player)")
        if not element or element["type"] not in ("prompt", "action") or not player.in_play:
            raise Refusal("You cannot do that now")
        place = self._position_of(element["at"]) if "at" in element else aimed_at
        if (reach := element.get("within", element.get("reach"))) is not None:
            if place is None and "at" not in element:
                raise ValueError(f"the action {name!r} has a reach, so give the position too")
            if place is None or player.position.distance_to(place) > reach + SLACK_M:
                raise Refusal("That is too far away")
        currency = element.get("currency")
        if currency and self._holder_of(currency).get(currency, 0) < element["price"]:
            raise Refusal(f"Not enough {currency.replace('_', ' ')}")
        return element


def ui(owner: Game[Any] | Player) -> Interface:
    """What the whole room sees, or one player."""
    if not isinstance(owner, Game | Player):
        raise ValueError(f"ui takes the game or a player, not {owner!r:.60}")
    return Interface(owner)


def remove_placed(properties: PropertyStore) -> None:
    """The elements at a position, which means nothing on the next map."""
    for owner, bag in list(properties.bags.items()):
        for key in [key for key in bag if key.startswith(PREFIX)]:
            element = unpack(bag[key])
            if isinstance(element, dict) and isinstance(element.get("at"), list | tuple):
                properties.put(owner, key, None)


def _reference(thing: Player | Enemy | GameObject) -> dict[str, int]:
    if isinstance(thing, Player):
        return {"seat": thing.seat}
    return {"enemy" if isinstance(thing, Enemy) else "object": thing.id}


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
