"""All that the `stress` director remembers."""

from dataclasses import dataclass, field

from hordehost_director.directors.paced import PacedDirector
from hordehost_director.directors.stress.settings import Strain, StressSettings


@dataclass
class PlayerStress:
    stress: float = 0.0
    combat_s: float = 0.0
    """How much longer the player counts as in combat."""

    def hurt(self, strain: Strain, health_share: float) -> None:
        self._add(strain, strain.damage * health_share)

    def go_down(self, strain: Strain) -> None:
        self._add(strain, strain.down)

    def see_kill(self, strain: Strain, gap_m: float) -> None:
        if gap_m < strain.combat_radius:
            self._add(strain, strain.kill * (1.0 - gap_m / strain.combat_radius))

    def _add(self, strain: Strain, stress: float) -> None:
        self.stress, self.combat_s = min(1.0, self.stress + stress), strain.calm_after

    def pass_time(self, strain: Strain, dt_s: float, engaged: bool) -> None:
        if engaged:
            self.combat_s = max(strain.calm_after, dt_s)
        elif self.combat_s > 0.0:
            self.combat_s = max(0.0, round(self.combat_s - dt_s, 6))
        else:
            self.stress = max(0.0, self.stress - dt_s / strain.decay)


@dataclass
class GroupPlan:
    """What the orders of one group are for."""

    role: str
    seat: int
    side: str
    begun: bool = False


@dataclass
class SpecialSlot:
    ready_tick: int
    group: int = 0
    """Its special's, from the order until it is gone."""
    enemy_id: int = 0


@dataclass
class ThreatState:
    mob_tick: int | None = None
    """None until the first `think` has drawn it."""
    slots: list[SpecialSlot] = field(default_factory=list)
    wanderers: list[int] = field(default_factory=list)
    """The ids of those that have not noticed anyone."""
    plans: dict[int, GroupPlan] = field(default_factory=dict)
    """By group, while it has orders pending."""
    groups: int = 0
    owed_behind: int = 0
    """Mobs that were to come from behind and could not."""


@dataclass
class StressState:
    players: list[PlayerStress]
    phase: str = "build_up"
    until_tick: int = 0
    """When a sustain, a respite or a crescendo ends."""
    progress_m: float = 0.0
    """That of the player who is furthest on."""
    relaxed_at_m: float = 0.0
    threats: ThreatState = field(default_factory=ThreatState)


StressBase = PacedDirector[StressSettings, StressState]
