"""What a scenario puts on its map: doors, spawn points and turrets."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hordehost_director.scenario.abilities import Damage, Speed
from hordehost_director.scenario.fields import (
    BlankIsNone,
    Label,
    Metres,
    Number,
    Point,
    Seconds,
    Settings,
    SpawnerName,
    one_of,
)
from hordehost_director.scenario.objects import Detour, ObjectHealth
from hordehost_director.scenario.weapons import Weapon

DOORS_MAX = 1024
_GUN_FIELDS = ("range", "interval", "damage", "damage_type", "knockback", "through_walls")

DoorName = Annotated[Label, one_of("doors")]


class Door(Settings):
    """An upright sheet that stops players and enemies while it is shut."""

    start: Point
    """[x, y, z] of one end of its foot, such as at a doorpost."""
    end: Point
    """[x, y, z] of the other end."""
    height: Metres = 3.0
    """Metres up to which it also stops sight and shots. A barricade may be low."""
    open: bool = False
    """How it is when the match, or a round, begins."""
    health: ObjectHealth | None = None
    """Hit points. With them, enemies can [break it open](solid-objects.md#doors-with-health)."""
    repair: Damage = 0.0
    """Hit points a second from each player who holds `revive` within 1.5 m of it."""
    detour: Detour = 30.0
    """With health: enemies break it when the way round is this many metres longer."""

    @model_validator(mode="after")
    def _can_be_repaired(self) -> Self:
        if self.repair and not self.health:
            raise ValueError("`repair` needs `health`")
        return self


class SpawnPoint(Settings):
    """A named place. A bare [x, y, z] is the `position`."""

    short_form = "position"

    position: Point
    """[x, y, z], within a metre of the navmesh."""
    group: Annotated[Label | None, BlankIsNone] = None
    """A name that stands for all the points that have it. They also make a route."""
    order: Number = 0.0
    """Its place in its group, lowest first. Ties keep the order of the file."""
    size_x: Metres = 0.0
    """The width of the box in which `area`, `sky` and `burrow` pick a spot."""
    size_z: Metres = 0.0
    """The depth of that box."""
    yaw: Annotated[Number, Field(ge=-360, le=360)] = 0.0
    """Degrees by which the box is turned. At 90 its depth lies along x."""
    marker: Literal["point", "area", "portal", "path", "none"] = "point"
    """What clients draw there. Every pattern can use every point."""
    color: Label = "orange"
    """The marker's colour, for clients."""


class Turret(Settings):
    """A gun that shoots the nearest enemy by itself. Enemies ignore it."""

    position: Point
    """[x, y, z], within a metre of the navmesh."""
    weapon: Annotated[Annotated[Label, one_of("weapons")] | None, BlankIsNone] = None
    """One of `players.weapons` for it to fire, in place of the gun that its other fields make."""
    range: Metres = 10.0
    """In metres."""
    interval: Annotated[Seconds, Field(gt=0)] = 0.7
    """Seconds between shots."""
    damage: Damage = 15.0
    """For each shot."""
    damage_type: Label = "electric"
    """Any id. Clients get it with the damage."""
    knockback: Speed = 0.0
    """The speed in m/s at which a shot pushes the enemy away."""
    only: Annotated[SpawnerName | None, BlankIsNone] = None
    """Shoot only this spawner's enemies."""
    through_walls: bool = False
    """Ignore walls and floors."""
    color: Label = "cyan"
    """Its colour, for clients."""

    @model_validator(mode="after")
    def _has_one_gun(self) -> Self:
        for field in _GUN_FIELDS if self.weapon else ():
            if getattr(self, field) != type(self).model_fields[field].default:
                raise ValueError(f"{field} has no effect with a `weapon`; set it on the weapon")
        return self

    def gun(self) -> Weapon:
        """What it fires if it has no `weapon`."""
        return Weapon(auto_aim=True, **{field: getattr(self, field) for field in _GUN_FIELDS})
