"""When hooks are called, and what they can do."""

import random
from unittest import mock

from hordehost_director.spawning.orders import Order, Site
from hordehost_protocol.commands import Away, Back, Join, Leave, Request
from hordehost_protocol.messages import Frame
from hordehost_protocol.replication.replica import Replica
from hordehost_protocol.wire import state
from tests.match.game import snapshot_of, wave

ROUNDS = {"countdown": 0.1, "outcome_time": 0.1, "results_time": 0.1}


def said(game, name="said"):
    return [event["data"] for event in game.all("custom", name=name)]


def test_a_player_joins_and_leaves_once_whatever_the_connection_does(play):
    game = play("""
        @rules.on_start
        def opened(game):
            game.emit("said", start=len(game.players))

        @rules.on_join
        def joined(game, player):
            game.emit("said", join=player.name, had=dict(player.props))
            player.props["gold"] = 5

        @rules.on_leave
        def left(game, player):
            game.emit("said", leave=player.name, had=dict(player.props), stay=len(game.players))
    """)
    game.step((0, Away()))
    game.step((0, Back()))
    game.restore()
    game.step((0, Leave()), (0, Join("Next", "key")))

    assert said(game) == [
        {"start": 0},
        {"join": "P0", "had": {}},
        {"leave": "P0", "had": {"gold": 5}, "stay": 0},
        {"join": "Next", "had": {}},
    ]


def test_a_fight_is_heard_from_spawn_to_round_end(play):
    game = play(
        """
        def say(game, *words):
            game.emit("said", line=" ".join(map(str, words)))

        rules.on_round_start(lambda game: say(game, "round", game.phase))
        rules.on_wave_start(lambda game, wave: say(game, "wave", *wave))
        rules.on_spawn(lambda game, enemy: say(game, "spawn", enemy.kind, enemy.position.z))
        rules.on_damage(lambda game, enemy, hit: say(game, "hit", hit.amount, hit.by.name))
        rules.on_kill(lambda game, enemy, by: say(game, "kill", enemy.alive, by.seat))
        rules.on_wave_clear(lambda game, wave: say(game, "clear", wave.number))
        rules.on_round_end(lambda game, outcome: say(game, outcome))
        """,
        directors=[{"type": "waves", "pattern": "point", "waves": [wave(1, "dummy", name="W")]}],
        kinds={"dummy": {"health": 1, "speed": 0}},
        spawn_points={"P": [0, 0, 5]},
        rounds={"countdown": 0.1},
    )
    game.play(3, fire=True)

    assert [each["line"] for each in said(game)] == [
        *("round playing", "wave waves 1 W", "spawn dummy 5.0", "hit 1.0 P0", "kill False 0"),
        *("clear 1", "victory"),
    ]


def test_a_timer_keeps_its_time_and_its_types_across_a_restore(play):
    game = play("""
        @rules.timer
        def ring(game, at: Vec, word: str = "ding"):
            game.emit("said", word=word, x=at.x)

        @rules.on_start
        def opened(game):
            game.after(1, ring, Vec(2, 0, 0))
            game.after(1, ring, Vec(3, 0, 0), "dong")
            assert game.cancel(game.after(0.5, ring, Vec(4, 0, 0)))
    """)
    game.restore()
    game.run(2)

    assert said(game) == [{"word": "ding", "x": 2}, {"word": "dong", "x": 3}]
    assert game.column("custom", "tick") == [21, 21]


SHOP = """
    from pydantic import Field

    @rules.on_message
    def buy(game, player, item: Literal["hat", "axe"], count: Annotated[int, Field(ge=1)] = 1):
        if item == "axe":
            raise Refusal("sold out")
        game.state.count += count
        player.tell("receipt", item=item)
        game.dispatch("sale", count=count)
        return {"sold": game.state.count}

    @rules.on_admin_message
    def restock(game):
        game.state.count = 0
"""


def test_any_player_may_send_a_message_and_gets_its_result(play):
    game = play(SHOP, seated=2, control="admins")

    assert game.ask("buy", seat=1, item="hat", count=2).result == {"sold": 2}
    assert game.match.timeline.notices == [(1, "receipt", {"item": "hat"})]
    assert game.match.timeline.dispatches == [("sale", {"count": 2})]


def test_a_message_that_does_not_fit_never_reaches_the_rules(play):
    game = play(SHOP)

    assert "did you mean 'hat'" in game.ask("buy", seat=0, item="hut").reason
    assert "greater than or equal to 1" in game.ask("buy", seat=0, item="hat", count=-1).reason
    assert "did you mean 'buy'" in game.ask("byu", seat=0).reason
    assert "only admins" in game.ask("restock", seat=0).reason
    assert "only a player" in game.ask("buy", item="hat").reason
    assert game.ask("buy", seat=0, item="axe").reason == "sold out"
    assert game.ask("restock").ok
    assert game.ask("buy", seat=0, item="hat").result == {"sold": 1}


def test_a_flood_of_messages_is_refused_and_uses_none_of_the_rooms_steps(play):
    game = play("""
        @rules.on_message
        def work(game, player):
            for _ in range(4000): pass
            game.dispatch("worked")
    """)
    game.step(*((0, Request(seq, "work")) for seq in range(1, 301)))

    refused = [reply.reason for _, reply in game.match.timeline.replies if not reply.ok]
    assert 150 < len(refused) < 200
    assert all("too many requests" in reason for reason in refused)


def test_a_property_is_sent_once_a_tick_and_only_if_it_changed(play):
    game = play("""
        @rules.every(0)
        def think(game):
            game.props["steady"] = 1.0 if game.tick % 2 else 1
            game.props["fleeting"] = "here"
            del game.props["fleeting"]
            for step in range(3):
                game.props["count"] = game.tick + step
    """)
    game.step()

    sent = [(event["key"], event["value"]) for event in game.all("room_property")]
    assert sent == [("steady", 1), ("count", 3), ("count", 4)]


CHURN = """
    @rules.timer
    def banish(game, enemy_id: int):
        if enemy := game.enemy(enemy_id):
            enemy.props["late"] = True
            enemy.despawn()
            enemy.props["later"] = True

    @rules.on_spawn
    def mark(game, enemy):
        enemy.props["mark"] = game.random.randint(0, 9)
        game.after(game.random.uniform(0, 1), banish, enemy.id)

    @rules.every(0)
    def churn(game):
        dice = game.random
        if dice.chance(0.3):
            game.spawner().spawn("grunt", Vec(0, 0, 0).toward(dice.uniform(0, 360), 30))
        owner = dice.choice([game, *game.players, *game.enemies()])
        owner.props[dice.choice("abc")] = dice.choice([None, 0, "x", [1.5, {"y": None}]])
        game.state.log = [*game.state.log[-3:], dice.weighted({"a": 1, "b": 2})]
        game.emit("said", log=game.state.log)
"""


def test_restores_change_nothing_and_a_follower_has_what_a_joiner_gets(play):
    steady, moved, dice = play(CHURN, seated=2), play(CHURN, seated=2), random.Random(1)
    follower, joiner = (Replica(steady.match.compiled.public) for _ in range(2))
    follower.load(snapshot_of(steady.match, state.empty_table()))
    held = set()
    for _ in range(300):
        commands = dice.choices([(1, Leave()), (1, Join("Again", "k"))], k=dice.randrange(16) // 7)
        for game in (steady, moved):
            game.step(*commands)
        if dice.random() < 0.2:
            moved.restore()
        match = steady.match
        follower.advance(Frame(match.tick, match.seq, match.timeline.events))
        joiner.load(snapshot_of(moved.match, state.empty_table()))
        for name in ("props", "player_props", "enemy_props"):
            assert getattr(follower, name) == getattr(joiner, name)
            held |= {name} if getattr(joiner, name) else set()

    assert len(held) == 3
    assert moved.events == steady.events
    assert moved.match.state_hash() == steady.match.state_hash()


def test_state_behaves_the_same_whether_or_not_it_was_restored(play):
    source = """
        @dataclass
        class Bags:
            a: list[int] = field(default_factory=list)
            b: list[int] = field(default_factory=list)

        rules = Rules("test", Bags)

        @rules.on_start
        def share(game):
            game.state.a = game.state.b

        @rules.every(0.1)
        def fill(game):
            game.state.a.append(1)
    """
    steady, moved = play(source), play(source)
    moved.restore()

    assert steady.run(1).match.state_hash() == moved.run(1).match.state_hash()


def test_rules_end_a_round_and_add_to_its_result(play):
    game = play(
        """
        @rules.on_message
        def escape(game, player):
            player.figures["loot"] = player.figures.get("loot", 0) + 7
            game.figures["exit"] = "north"
            game.end_round("victory", "escaped")
        """,
        rounds=ROUNDS,
    )
    for number in (1, 2):
        game.until("round_changed", phase="playing", round=number)
        game.ask("escape", seat=0)

        ((_, result),) = game.match.timeline.dispatches
        assert (result["outcome"], result["reason"]) == ("victory", "escaped")
        assert result["figures"] == {"exit": "north"}
        assert result["players"][0]["figures"] == {"loot": 7}


def test_a_director_of_the_games_own_plays_waves_and_wins_each_round(play):
    game = play(
        """
        @rules.director("Own", finishes=True)
        def direct(game, spawner):
            if spawner.population:
                return None
            if spawner.wave == 2:
                return spawner.finish()
            spawner.order("grunt", 2 * spawner.begin_wave("Pack"), interval=0.25)

        @rules.every(1)
        def sweep(game):
            for enemy in game.enemies():
                enemy.despawn()
        """,
        rounds=ROUNDS,
    )
    game.run(0.3).restore()
    game.until("round_changed", phase="victory", round=2)

    assert game.column("wave_started", "total") == [2, 4, 2, 4]
    assert game.column("wave_cleared", "escaped") == [2, 4, 2, 4]
    first, second = game.column("spawned", "tick")[:2]
    assert second - first == 5


def test_rules_work_doors_and_directors(play):
    game = play(
        """
        @rules.on_event("door_changed")
        def alarm(game, event):
            game.spawner("Clock").set_fleet(9)
            game.spawner("Clock").start()

        @rules.on_message
        def pull(game, player):
            game.set_door("Gate", not game.is_open("Gate"))
            return game.is_open("Gate")
        """,
        directors=[{"type": "clock", "name": "Clock", "auto_start": False}],
        doors={"Gate": {"start": [-2, 0, 5], "end": [2, 0, 5], "open": False}},
    )

    assert game.ask("pull", seat=0).result is True
    assert game.match.directors["Clock"].running
    assert game.match.directors["Clock"].settings.fleet == 9


def test_enemies_are_found_by_distance_and_none_spawns_off_the_map(play):
    game = play("""
        @rules.on_admin_message
        def look(game):
            spawn = game.spawner().spawn
            made = [spawn("grunt", (0, 0, z)) for z in (10, 13, 20, 500)]
            return [made[-1], *(enemy.id for enemy in game.enemies((0, 0, 11), within=2))]
    """)

    assert game.do("look") == [None, 1, 2]


def test_rules_hurt_and_heal_enemies_and_their_kills_count(play):
    game = play(
        """
        rules = Rules("test", State, damage_types=["holy"])

        @rules.on_message
        def smite(game, player):
            enemy = game.spawner().spawn("grunt", (0, 0, 20))
            enemy.damage(10, "holy")
            gained = enemy.heal(99)
            enemy.damage(1000, by=player)
            return [gained, enemy.alive, player.score.kills]

        rules.on_kill(lambda game, enemy, by: by.add_score(100))
        """
    )

    assert game.ask("smite", seat=0).result == [10, False, 1]
    assert game.column("enemy_damaged", "damage_type") == ["holy", "rules"]
    assert game.last("score_changed")["score"] >= 100
    assert game.status()["killed"] == 1


def test_rules_hurt_revive_and_move_players(play):
    game = play("""
        @rules.on_message
        def trap(game, player):
            player.boost(health=2)
            player.damage(30)
            gained = player.heal(5)
            player.damage(player.health)
            return [gained, player.max_health, player.in_play]

        @rules.on_player_damage
        def hurt(game, player, hit):
            game.emit("said", amount=hit.amount, by=hit.by)

        @rules.on_player_death
        def second_wind(game, player):
            player.revive()
            assert player.teleport((7, 0, 7)) and not player.teleport((700, 0, 0))
    """)

    assert game.ask("trap", seat=0).result == [5, 200, False]
    assert said(game) == [{"amount": 30, "by": None}, {"amount": 175, "by": None}]
    assert game.player()["health"] > 0
    assert game.player()["position"] == [7, 0, 7]


def test_a_director_that_a_hook_stops_between_waves_is_not_asked_again(play):
    game = play("""
        @rules.director("Own")
        def direct(game, spawner):
            spawner.begin_wave()
            spawner.order("grunt")

        rules.on_spawn(lambda game, enemy: enemy.despawn())
        rules.on_wave_clear(lambda game, wave: game.spawner().stop())
    """)

    assert game.run(1).column("wave_started", "wave") == [1]


def test_one_blow_may_kill_thousands_that_each_drop_something(play):
    game = play(
        """
        @rules.on_kill
        def drop(game, enemy, by):
            game.props[str(enemy.id)] = {"position": enemy.position, "label": "gold"}
            game.emit("dropped")
        """,
        directors=[{"type": "waves", "name": "S"}],
    )
    match = game.match
    spawner, spot = match.directors["S"].spawner, match.compiled.mesh.nearest((30, 0, 30))
    ids = [spawner.spawn(Order("grunt"), Site(spot)).id for _ in range(2000)]
    deaths = [row for each in ids for row in match.world.enemies.damage(each, 999, 0)]

    with mock.patch.object(match.world, "step", return_value=deaths):
        game.step()

    assert len(game.all("room_property")) == 2000


def test_what_rules_print_stays_out_of_a_commands_output(play, capsys):
    play("rules.on_join(lambda game, player: print('hello', player.name))")

    assert capsys.readouterr() == ("", "hello P0\n")


def test_a_kill_in_the_tick_that_a_round_starts_counts_for_it(play):
    source = """
        @rules.on_round_start
        def cull(game):
            game.spawner().spawn("grunt", (9, 0, 9)).damage(1000, by=game.player(0))
            game.end_round("victory")
    """
    ended = play(source, rounds={"countdown": 1}).until("round_changed", phase="victory")
    assert ended["kills"] == [1, 0, 0, 0]


def test_an_enemy_that_despawns_as_it_dies_still_has_its_properties_in_on_kill(play):
    game = play("""
        @rules.on_spawn
        def mark(game, enemy):
            enemy.props["bounty"] = 7

        @rules.on_message
        def purge(game, player):
            game.enemy(1).damage(1000)
            game.spawner().reset()

        @rules.on_kill
        def pay(game, enemy, by):
            game.emit("paid", gold=enemy.props["bounty"])
            enemy.props["late"] = True
    """)
    game.do("spawn")
    game.do("purge", seat=0)

    assert game.last("custom")["data"] == {"gold": 7}
    assert game.column("enemy_property", "key") == ["bounty"]
    assert not game.match.rules.properties.bags


def test_a_round_that_is_decided_as_it_starts_ends_on_the_next_tick(play):
    source = "rules.on_round_start(lambda game: game.request('kick', seat=0))"
    game = play(source, rounds={"countdown": 1}, directors=[])
    began = game.until("round_changed", phase="playing")
    assert game.until("round_changed", 1, reason="abandoned")["tick"] == began["tick"] + 1
