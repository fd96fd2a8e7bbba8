"""All that the `waves` director remembers."""

from dataclasses import dataclass, field

from hordehost_director.directors.waves.curves import CurveName


@dataclass
class WaveProgress:
    """How many of one wave have spawned and gone."""

    name: str = ""
    total: int = 0
    started_tick: int = 0
    spawned: int = 0
    killed: int = 0
    escaped: int = 0


@dataclass
class TableRun:
    first_id: int
    """Enemies with lower ids are left over from an earlier run."""
    started_tick: int
    due_tick: int
    """When the wait ends or, while a wave spawns, the zero of its timetable."""
    phase: str = "waiting"
    wave: int = 0
    """The last wave that started. The next three fields are its own."""
    curve: CurveName | None = None
    ordered: int = 0
    cleared: WaveProgress = field(default_factory=WaveProgress)
    """Its counts, once it is cleared."""
    open: dict[int, WaveProgress] = field(default_factory=dict)
    """The waves that are not cleared yet, by number."""
    killed: int = 0
    escaped: int = 0


@dataclass
class Trickle:
    phase: str = "trickle"
    due_tick: float = 0.0
    """When the next spawn is due. Keeping the fraction makes the rate exact at any tick rate."""
    ordered: int = 0


@dataclass
class WavesState:
    run: TableRun | Trickle
    restart_tick: int | None = None
