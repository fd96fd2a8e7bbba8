"""The events that a room keeps for those who return."""

from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from hordehost_server.replication import history


@given(st.lists(st.tuples(st.binary(max_size=30), st.booleans()), max_size=40), st.integers(0, 40))
def test_whatever_the_pages_all_since_the_kept_tick_comes_back_in_order(ticks, kept_tick):
    entries = [(tick, 3 * tick, events) for tick, (events, _) in enumerate(ticks, 1)]
    kept = history.History()
    with mock.patch.object(history, "PAGE_BYTES", 50):
        for entry, (_, is_restored) in zip(entries, ticks, strict=True):
            kept.add(*entry)
            if is_restored:
                kept.trim(kept_tick)
                kept = history.History(kept.pages)

    for seq in range(3 * kept_tick, 3 * len(entries) + 2):
        assert kept.after(seq) == [entry for entry in entries if entry[1] > seq]
