"""The judge of `bench/run chaos` must find what it is there to find."""

import pytest

from tests.rig.audit import AT_RISK, faults_unless_told

REWOUND = {"event": "rewound"}
TRUTH = {seq: {"seq": seq, "event": "true"} for seq in range(1, 6)}
ONE, TWO, THREE, *_ = TRUTH.values()
UNDONE = {"seq": 2, "event": "undone"}


@pytest.mark.parametrize(
    ("seen", "found"),
    [
        ([ONE, AT_RISK, UNDONE, REWOUND, TWO, THREE], {}),
        ([ONE, AT_RISK, TWO, THREE], {}),
        ([ONE, AT_RISK, UNDONE, THREE], {"changed": 1}),
        ([ONE, UNDONE, AT_RISK, REWOUND, THREE], {"changed": 1}),
        ([ONE, AT_RISK, UNDONE, AT_RISK, THREE, REWOUND], {"changed": 1}),
        ([ONE, REWOUND, TWO], {"undue_rewinds": 1}),
        ([ONE, AT_RISK, THREE, REWOUND], {"lost": 1}),
    ],
)
def test_only_events_that_were_at_risk_may_be_undone_and_only_with_a_word(seen, found):
    assert faults_unless_told(seen, TRUTH) == found
