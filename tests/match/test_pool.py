from collections import Counter

from hordehost_protocol.events import PoolChanged
from tests.match.game import Game, wave


def counters(game):
    status = game.run(0.2).last("pool_changed")
    return PoolChanged(*(status[name] for name in PoolChanged._fields))


def test_a_prewarmed_pool_is_reused_before_it_grows():
    game = Game({"prewarm": 3, "waves": [wave(4, "runner", delay=1, gap=0)]})
    assert counters(game) == PoolChanged(3, 0, 0, 0, 3, 0, 3)

    game.run(1).do("despawn", id=2)

    assert game.column("spawned", "reused") == [True, True, True, False]
    assert counters(game) == PoolChanged(4, 3, 1, 3, 1, 4, 4)


def test_spawners_share_the_pool_and_it_never_outgrows_each_kinds_peak():
    common = {"type": "waves", "lifetime": 2, "pattern": "ring", "restart_delay": 0}
    directors = [
        {**common, "name": "A", "waves": [wave(5), wave(2, "brute")], "prewarm": 4},
        {**common, "name": "B", "enemies": "grunt, flyer", "rate": 0.7, "curve": "flat"},
    ]
    game = Game(directors=directors, players={"invulnerable": True}).run(200)

    out, peak = Counter(), Counter(grunt=4)
    for event in game.events:
        if event["event"] in ("spawned", "despawned"):
            out[event["kind"]] += 1 if event["event"] == "spawned" else -1
            peak |= out
    assert counters(game).created == peak.total() < 10 < 200 < counters(game).reused


def test_a_reused_enemy_equals_a_fresh_one_and_its_former_id_is_dead():
    weapon = {"auto_aim": True, "knockback": 9, "damage": 5}
    game = Game.duel("grunt", [0, 0, 4], players={"weapon": weapon})

    def rows():
        pool = game.match.world._pool
        enemy = pool.enemies.copy()
        enemy["id"] = enemy["until_tick"] = 0
        return enemy.tobytes(), pool.bodies.tobytes()

    fresh = rows()
    game.play(1, fire=True)
    game.do("despawn", id=1)
    game.do("spawn", point="P")

    assert game.last("spawned", id=2)["reused"]
    assert rows() == fresh
    assert game.ask("despawn", id=1).reason == "enemy 1 is not alive"
    assert [(enemy["id"], enemy["health"]) for enemy in game.enemies] == [(2, 40)]


def test_a_body_that_is_swept_away_still_counts_as_killed():
    game = Game({"waves": [wave()]}, players={"weapon": {"auto_aim": True, "damage": 99}})
    game.play(0.1, fire=True)
    game.do("despawn_all")

    assert game.column("despawned", "reason") == ["killed"]
    assert game.all("wave_cleared", killed=1, escaped=0)
