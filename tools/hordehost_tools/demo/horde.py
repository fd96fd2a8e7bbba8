"""The waves that `arena` plays in the demo once a person joins. The bots alone clear its own."""

from typing import Any

OVERRIDES = ["directors.0.max_alive=90", "directors.0.aggro_radius=50", "players.health=200"]
_PORTALS = ["ArenaNorth", "ArenaEast", "ArenaSouth", "ArenaWest"]


def _wave(name: str, gap_s: float, **counts: int) -> dict[str, Any]:
    enemies = [{"kind": kind, "count": count} for kind, count in counts.items()]
    timing = {"delay": 3, "gap": gap_s, "order": "mixed"}
    return {"name": name, **timing, "points": _PORTALS, "enemies": enemies}


WAVES = [
    _wave("The Swarm", 0.1, swarm=90, grunt=10),
    _wave("Splitters", 0.12, swarm=40, grunt=20, splitter=8, flyer=8),
    _wave("The Warlords", 0.15, swarm=50, grunt=16, charger=3, brute=2, mini_boss=1),
]
