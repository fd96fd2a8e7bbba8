"""The ground that a designer named for a boss, and for a whole stage."""

from tests.credits.run import Run, packs_of


def test_a_boss_appears_at_its_point_behind_a_shut_door():
    boss = {"kills": 1, "point": "Lair", "radius": 3}
    run = Run(
        {"exploration": packs_of("shooter"), "boss": boss},
        spawn_points={"Lair": [0, 0, 100]},
        doors={"Gate": {"start": [-150, 0, 80], "end": [150, 0, 80]}},
    )
    run.kill(run.until("spawned"))

    assert run.until("spawned", origin="boss", seconds=2)["position"][2] >= 97
    assert len(run.decided("cut_off")) == 1


def test_children_appear_only_within_the_stages_bounds():
    points = {"Stage": {"position": [0, 0, 0], "size_x": 60, "size_z": 60}}
    points |= {"Edge": [29.2, 0, 0], "Outside": [40, 0, 0]}
    run = Run({"auto_start": False, "safe_ring": {"bounds": "Stage"}}, spawn_points=points)

    for point in ("Edge", "Outside"):
        run.kill(run.do("spawn", kind="splinterbeast", point=point))

    radius_m = (
        run.match.compiled.scenario.kinds[run.last("spawned", origin="child")["kind"]].size / 2
    )
    assert [
        x + radius_m <= 30 for x, _, _ in run.column("spawned", "position", origin="child")
    ] == [True] * 2
    assert [each.inputs["born"] for each in run.decided("split")] == [2, 0]
    assert run.decided("split")[1].reason == "there is no room for all children"


def test_an_enemy_from_a_far_point_is_left_behind_only_after_it_has_come_near():
    one = packs_of("shooter", initial=10, income=0)
    settings = {"points": ["Far"], "behavior": "chase", "exploration": one}
    run = Run(settings, spawn_points={"Far": [0, 0, -140]})
    run.until("spawned")
    run.run(5).restore()

    assert run.until("telegraphed", seconds=60)

    run.put(0, 0, 140)
    assert run.run(13).column("despawned", "reason") == ["expired"]
