"""Whether the state of a game's rules is growing toward its limit."""

from collections.abc import Sequence

from hordehost_director.scripting.values import STATE_BYTES_MAX, field_bytes

HORIZON_S = 2 * 3600
"""Growth that would take longer to reach the limit is not worth a warning."""


def growth_warnings(states: Sequence[bytes]) -> list[str]:
    """From the saved state at the end of each second of play."""
    if not states:
        return []
    third_s, size = len(states) // 3, len(states[-1])
    early, middle, last = (field_bytes(states[-1 - n * third_s]) for n in (2, 1, 0))
    # A field that filled up once and then stayed as it was has a rate of 0.
    rates = {
        name: min(middle[name] - early[name], last[name] - middle[name]) / max(third_s, 1)
        for name in last
        if name in early and name in middle
    }
    rate = sum(max(each, 0) for each in rates.values())
    limit = f"the state's limit of {STATE_BYTES_MAX:,} bytes, where a room fails"
    if rate and (left_s := (STATE_BYTES_MAX - size) / rate) < HORIZON_S:
        name = max(rates, key=rates.__getitem__)
        return [
            f"`state.{name}` grows by {rates[name]:,.0f} bytes a second, so after about "
            f"{(len(states) + left_s) / 60:,.0f} min of play it reaches {limit}; drop old "
            "entries, and keep things that lie in the world as objects"
        ]
    if size > STATE_BYTES_MAX / 2:
        name = max(last, key=last.__getitem__)
        return [f"`state.{name}` takes {last[name]:,} bytes, and all take over half of {limit}"]
    return []
