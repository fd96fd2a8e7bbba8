"""The course of a stage: exploration, the boss's entry, its fight, and the pause after it."""

from dataclasses import dataclass

from hordehost_director.directors.credits.settings import CreditsSettings, Profile


@dataclass
class StageProgress:
    """Births and deaths move it on. The director then brings its bank and orders into line."""

    stage: int
    phase: str = "exploring"
    kills: int = 0
    boss_id: int | None = None
    boss_health: float = 1.0
    """The share of its health with which the boss enters."""
    boss_births: int = 0
    blocked: str | None = None
    """Why the boss is not in the fight, if it should be."""
    resume_tick: int | None = None

    def profile(self, settings: CreditsSettings) -> Profile | None:
        """The one that is in force. Nothing is earned while the boss waits for a place."""
        profiles = {"exploring": settings.exploration, "boss": settings.boss.reinforcements}
        return profiles.get(self.phase)

    def why_entered(self) -> str:
        if self.phase == "summoning":
            return f"the boss is due, as {self.blocked or f'{self.kills} were killed'}"
        reasons = {"exploring": f"stage {self.stage} began", "boss": "the boss was born"}
        return reasons.get(self.phase, "the boss is dead")

    def count_kill(self, needed: int) -> None:
        if self.phase == "exploring":
            self.kills += 1
            if self.kills == needed:
                self.phase = "summoning"

    def admit_boss(self, enemy_id: int) -> None:
        self.phase, self.boss_id, self.blocked = "boss", enemy_id, None
        self.boss_births += 1

    def lose_boss(self, health: float, reason: str) -> None:
        """It left the world alive. That wins nothing: it comes back as it was."""
        self.phase, self.boss_id, self.boss_health = "summoning", None, health
        self.blocked = f"it despawned as {reason}"

    def defeat_boss(self, last_stage: int, resume_tick: int) -> None:
        self.boss_id = self.blocked = None
        if self.stage == last_stage:
            self.phase = "done"
        else:
            self.phase, self.resume_tick = "cleared", resume_tick
