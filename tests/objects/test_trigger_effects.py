"""What a trigger does to the bodies that touch it."""

from tests.goals.scene import Scene

HALVE = """
rules.before_damage(lambda game, enemy, hit: hit.amount / 2 if hit.type == "fire" else None)
rules.before_player_damage(lambda game, player, hit: 1)
"""


def test_its_damage_goes_through_the_hooks_that_change_damage(play):
    embers = {"size": [9, 1, 9], "trigger": {"damage": 30, "damage_type": "fire"}}
    game = play(HALVE, objects={"embers": embers})
    api = game.match.rules.game
    api.spawner().spawn("grunt", (0, 0, 4))
    api.place("embers", (0, 0, 0), by=api.player(0))

    game.run(0.2)

    assert game.column("enemy_damaged", "amount", by=0) == [15]
    assert game.column("player_damaged", "amount") == [1]


def test_it_applies_its_statuses_to_those_within_its_reach():
    totem = {"trigger": {"applies": {"mired": 2}, "reach": 3}, "at": [0, 0, 3]}
    scene = Scene({"speed_scale": 0}, objects={"totem": totem}, statuses={"mired": {"speed": 0.5}})
    near, far = scene.spawn("grunt", (3.6, 0, 3)), scene.spawn("grunt", (-3.8, 0, 3))

    scene.run(0.2)

    assert [[*each.statuses] for each in (scene.api.player(0), near, far)] == [["mired"]] * 2 + [[]]
    assert scene.run(2) and not near.statuses
