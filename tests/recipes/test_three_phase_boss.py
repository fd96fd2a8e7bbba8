from tests.recipes.recipe import column, play_recipe


def test_one_enemy_goes_through_three_phases_each_with_a_slam_and_meteors(tmp_path):
    players = {"health": 10_000, "weapon": {"damage": 250, "auto_aim": True}}
    scenario = {"players": players, "spawn_points": {"A": [0, 0, 4]}}
    room, ann, _ = play_recipe("three-phase-boss", tmp_path, seated=2, **scenario)
    room.send("spawn", kind="warlord", point="A")
    ann.hold(fire=True)
    room.advance(6)

    assert column(room.events("transformed", id=1), "kind") == ["warlord_2", "warlord_3"]
    changes = column(room.events("transformed"), "tick")
    assert column(room.events("telegraphed", telegraph="slam"), "tick") == changes
    assert [mark["id"] for mark in room.events("telegraphed") if mark["id"] < 0] == [-1, -2, -3, -4]
    assert (len(room.events("spawned")), column(room.events("enemy_died"), "reward")) == (1, [50])
