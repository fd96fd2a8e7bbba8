"""One player's stress."""

from dataclasses import dataclass

from hordehost_director.directors.stress.settings import Strain


@dataclass
class Nerves:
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
