from tests.recipes.recipe import column, play_recipe


def test_commons_sleep_until_a_shot_wakes_those_who_hear_it(tmp_path):
    room, ann = play_recipe("sleeping-commons", tmp_path)
    room.advance(3)
    assert [enemy.state for enemy in room.game.enemies()] == ["sleeping"] * 30

    ann.fire(at=ann.position.toward(180, 1))
    room.advance(0.2)

    woken = column(room.events("alerted", cause="noise"), "id")
    assert 10 < len(woken) == room.events("player_property", key="woken")[-1]["value"] < 30
    assert room.until("player_damaged", within=9)["by"] in woken
