"""How well a bot plays."""

from typing import NamedTuple

from hordehost_protocol.errors import UserError, choices


class Skill(NamedTuple):
    reaction_s: float
    """From seeing a new target to the first shot, and from a telegraph to the dodge."""
    aim_error_deg: float
    """The most by which a shot strays to either side. Most stray much less."""
    flee_m: float
    """It backs off from enemies that are nearer than this."""
    pace: float
    """The share of its speed at which it moves while it shoots."""
    dodge_chance: float
    """The share of telegraphs that it steps out of."""


SKILLS = {
    "novice": Skill(reaction_s=0.7, aim_error_deg=9.0, flee_m=2.0, pace=0.6, dodge_chance=0.0),
    "average": Skill(reaction_s=0.35, aim_error_deg=4.5, flee_m=3.5, pace=0.85, dodge_chance=0.5),
    "expert": Skill(reaction_s=0.15, aim_error_deg=1.5, flee_m=5.0, pace=1.0, dodge_chance=0.9),
}
DEFAULT_SKILL = "expert"


def skill_named(name: str) -> Skill:
    if name not in SKILLS:
        raise UserError(f"no skill is called {name!r}; {choices(name, SKILLS)}")
    return SKILLS[name]
