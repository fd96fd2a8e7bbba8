from pathlib import Path

import pytest

from hordehost_director.testing import Refusal, Room

SCENARIO = Path(__file__).with_name("scenario.yaml")
ARMOURY_DOOR = (-7, 0, -2)


def begin(points=0, bots=0):
    """A round that has begun, with Ann in it and the waves held back."""
    room = Room(SCENARIO, overrides={"players.bots": {"fill": 1 + bots}})
    ann = room.join("Ann")
    room.until("round_changed", phase="playing")
    for player in room.game.players:
        player.props["points"] = points
    room.send("set_waves", spawner="Horde", waves=[{"delay": 99, "enemies": [{"kind": "walker"}]}])
    room.game.spawner().start()
    return room, ann


def test_a_kill_pays_its_reward_to_the_killer():
    room, ann = begin()

    room.game.spawner().spawn("brute", "Road").damage(10_000, by=ann)
    room.advance()

    assert ann.props["points"] == 150


def test_boarding_up_a_window_that_enemies_tore_down_pays():
    room, ann = begin()
    brute = room.game.spawner().spawn("brute", (-4, 0, -10))
    room.until("door_broken", door="Porch window")
    brute.despawn()
    assert "ui.Porch window" in room.game.props

    ann.walk_to("Porch window")
    ann.hold(revive=True)
    room.until("door_changed", door="Porch window", open=False)

    assert ann.props["points"] == room.rules.BOARDING_POINTS
    assert "ui.Porch window" not in room.game.props


def test_a_door_is_bought_once_and_opens_a_shop_for_late_joiners_too():
    room, ann = begin(points=1100)
    with pytest.raises(Refusal, match="too far"):
        ann.send("buy", item="Armoury")
    with pytest.raises(Refusal, match="cannot do that"):
        ann.send("buy", item="carbine")

    ann.walk_to(ARMOURY_DOOR)
    ann.send("buy", item="Armoury")
    with pytest.raises(Refusal, match="cannot do that"):
        ann.send("buy", item="Armoury")
    room.move()
    ann.walk_to("carbine")
    ann.send("buy", item="carbine")

    assert (ann.weapon, ann.props["points"]) == ("carbine", 0)
    assert "ui.carbine" in room.join("Bob").props


def test_the_vest_and_the_ammo_add_up():
    room, ann = begin(points=9000)
    for door, item in [("Workshop", "ammo"), ("Infirmary", "vest")]:
        ann.teleport(room.game.door_position(door))
        ann.send("buy", item=door)
        ann.teleport(room.game.point(item))
        ann.send("buy", item=item)

    walker = room.game.spawner().spawn("walker", (17, 0, -2), speed=0)
    room.advance(1.5)
    ann.fire(at=walker)

    assert (ann.health, walker.max_health - walker.health) == (200, 30)


def test_a_turret_earns_points_for_its_builder():
    room, ann = begin(points=800)
    ann.send("build", kind="turret", position=(-3, 0, -4), yaw=0)

    room.game.spawner().spawn("walker", (-4, 0, -9))
    room.until("enemy_died")

    assert ann.props["points"] == 40


def test_spikes_wear_out():
    room, ann = begin(points=250)
    ann.send("build", kind="spikes", position=(-4, 0, -5), yaw=0)

    for _ in range(10):
        room.game.spawner().spawn("brute", (-4, 0, -5), speed=0)

    room.until(lambda: not room.game.objects("spikes"), within=10)


@pytest.mark.parametrize(
    ("kind", "position", "reason"),
    [
        ("wall", (0, 0, -8), "through a wall"),
        ("wall", (0, 0, -1), "in the way"),
        ("wall", (6, 0, 5), "too far"),
        ("turret", (0, 0, -4), "Not enough points"),
    ],
)
def test_a_build_that_is_refused_costs_nothing(kind, position, reason):
    _, ann = begin(points=500)
    ann.teleport((0, 0, -5))

    with pytest.raises(Refusal, match=reason):
        ann.send("build", kind=kind, position=position, yaw=0)

    assert ann.props["points"] == 500


def test_the_round_is_lost_with_the_generator_and_the_next_begins_afresh():
    room, ann = begin(points=500)
    ann.walk_to(ARMOURY_DOOR)
    ann.send("buy", item="Armoury")

    room.game.spawner().spawn("butcher", (0, 0, 4), damage=10)
    room.until("round_changed", phase="defeat", reason="generator_destroyed")
    room.until("round_changed", phase="playing")

    assert ann.props["points"] == room.rules.STARTING_POINTS
    assert "ui.carbine" not in ann.props and not room.game.is_open("Armoury")


def test_between_waves_bots_buy_build_and_repair():
    room, _ = begin(points=1500, bots=3)
    room.game.damage_door("Back window", 1000)
    room.game.objects("generator")[0].damage(50)

    room.advance(25)

    game, generator = room.game, room.game.objects("generator")[0]
    assert game.is_open("Armoury") and any(bot.weapon == "carbine" for bot in game.players)
    assert game.objects("turret") and game.objects("spikes")
    assert not game.is_open("Back window") and generator.health == generator.max_health


def test_a_person_and_three_bots_can_win():
    assert any(play_as_a_person(seed) == "victory" for seed in range(1, 5))


def play_as_a_person(seed):
    room = Room(SCENARIO, seed=seed)
    ann, game = room.join("Ann"), room.game
    room.until("round_changed", phase="playing")

    while game.phase == "playing":
        if ann.in_play and (game.spawner().next_wave_in or 0) > 10:
            go_shopping(ann)
        in_sight = [enemy for enemy in game.enemies(ann.position, 14) if game.can_see(ann, enemy)]
        if in_sight:
            ann.aim_at(min(in_sight, key=lambda enemy: enemy.position.distance_to(ann.position)))
        ann.hold(fire=bool(in_sight), revive=True)
        room.advance(0.5)

    assert [player.is_bot for player in game.players] == [False, True, True, True]
    return game.phase


def go_shopping(ann):
    """She buys what she is offered and can pay for, and goes back to the generator."""
    for item in ("carbine", "ammo", "vest"):
        if (offer := ann.props.get(f"ui.{item}")) and offer["price"] <= ann.props["points"]:
            ann.walk_to(offer["at"], near=1.5)
            ann.send("buy", item=item)
            ann.walk_to((-2, 0, 0), near=0.5)
            return
