"""Everything that rules can direct, at once."""

from hordehost_protocol.events import EVENTS
from tests.mixed.game import compile_mixed, play_with_restores

WANTED = {
    *("alerted", "lure_placed", "grabbed", "transformed", "enemy_status", "link_taken"),
    *("object_touched", "object_damaged", "object_fired", "object_moved", "door_health_changed"),
}


def test_a_match_of_random_calls_plays_on_bit_for_bit_from_any_checkpoint():
    seen = set()

    for match in play_with_restores(compile_mixed(), seed=1, ticks=300):
        seen |= {EVENTS.by_code[row[0]].name for row in match.timeline.events}

    assert seen >= WANTED
