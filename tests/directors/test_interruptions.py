"""Directors that are held up, restarted or layered at an awkward moment."""

from hordehost_director.loading.loader import load_compiled
from tests.match.game import Game, flat_gap


def playing(scenario, *overrides, seated=1):
    compiled = load_compiled(scenario, ["players.invulnerable=true", *overrides])
    return Game(compiled=compiled, seated=seated)


def summon_boss(game, spawner):
    """With `boss.kills` at 1. Returns the boss's `spawned`."""
    bought = game.until("spawned", origin="purchase", spawner=spawner)
    game.do("despawn", id=bought["id"], reason="killed")
    return game.until("spawned", origin="boss")


def test_the_threat_cap_never_holds_back_a_boss():
    game = playing("expedition", "directors.0.boss.kills=1", "threat_cap=10")
    game.run(14)
    assert len(game.enemies) > 1

    assert summon_boss(game, "Expedition")["kind"] == "boss"


def test_starting_over_in_a_boss_fight_clears_the_boss():
    game = playing("expedition", "directors.0.boss.kills=1")
    boss = summon_boss(game, "Expedition")

    game.do("start")

    assert game.last("despawned", id=boss["id"])["reason"] == "cleared"


def test_a_held_order_is_never_placed_in_a_lit_hub():
    hub = "directors.0.hubs.Camp={radius: 18, lit: true}"
    game = playing("zones", "threat_cap=3", "directors.0.ring_radius=10", hub)
    for _ in range(40):
        game.run(3).do("despawn_all")

    camp = game.match.compiled.places.points["Camp"][1:]
    gaps_m = [flat_gap(position, camp) for position in game.column("spawned", "position")]
    assert len(gaps_m) > 10 and min(gaps_m) > 16.5  # Less half a cell's diagonal.


def test_a_campaigns_first_wave_is_all_chasers():
    game = playing("campaign", "threat_cap=", seated=4)

    game.until("spawned", spawner="Siege")

    assert set(game.run(5).column("spawned", "kind", spawner="Siege")) == {"chaser"}


def test_a_stopped_stress_directors_wanderers_attack():
    game = playing("stress").run(8)
    assert {enemy["state"] for enemy in game.enemies} == {"idle"}

    game.do("stop")

    assert "idle" not in {enemy["state"] for enemy in game.run(2).enemies}


def test_the_children_of_a_wanderer_attack():
    overrides = "directors.0.wanderers.pool=[splitter]", "kinds.splitter.health=1"
    weapon = "players.weapon={auto_aim: true, through_walls: true, range: 500}"
    game = playing("stress", *overrides, weapon)
    game.run(3).play(0.1, fire=True)

    children = game.run(3).column("spawned", "id", origin="child")

    assert children and {e["state"] for e in game.enemies if e["id"] in children} == {"chasing"}


def test_no_formation_is_ordered_while_the_party_is_away():
    game = playing("adaptive")
    game.do("set_away")
    game.do("crescendo")

    assert game.run(5).match.directors["adaptive"].spawner.population == 0
