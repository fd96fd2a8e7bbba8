"""Whatever happens, the accounts balance. All is judged from decisions and events alone."""

import functools
import os
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from hordehost_protocol.commands import Away, Back, Join, Leave
from tests.credits.run import Run, totals
from tests.match.game import compile_scenario
from tests.nav.maps import box

BOSS_LIMIT = 5
SEATS = st.integers(0, 3)


@functools.cache
def corridor():
    """The gate cuts the start off from all ground that is far enough for the ring."""
    profile = {
        "income": 12,
        "interval": 1,
        "saving_chance": 0.5,
        "saving_lifetime": 3,
        "drop_chance": 0.2,
        "modes": {"single": 1, "template": 1, "procedural": 1},
        "templates": {"brood": ["splinterbeast", "splinterbeast", "lancer", "shooter"]},
        "ceiling": 80,
        "initial": 40,
    }
    credits = {
        "type": "credits",
        "name": "C",
        "population_limit": 8,
        "pending_lifetime": 4,
        "drop_warning": 1,
        "stage_pause": 1,
        "exploration": profile,
        "boss": {"kills": 6, "point": "Lair", "reinforcements": profile | {"limit": BOSS_LIMIT}},
        "pursuit": {"retire_after": 1},
    }
    return compile_scenario(
        map={"outline": box(-8, -8, 200, 8)},
        doors={"Gate": {"start": [10, 0, -8], "end": [10, 0, 8], "open": True}},
        spawn_points={"Lair": [40, 0, 0]},
        stuck_timeout=3,
        directors=[credits],
    )


class Accounting(RuleBasedStateMachine):
    @initialize(seed=st.integers(0, 999), seated=st.integers(1, 4))
    def begin(self, seed, seated):
        self.run = Run(compiled=corridor(), seed=seed, seated=seated).run(2)
        self.limits, self.read = [(0, 8)], 0
        self.unborn, self.alive = Counter(), {}
        self.paid_by, self.phase, self.birth_tick = {}, None, -99

    @rule(ticks=st.sampled_from([1, 7, 20, 45, 90]))
    def play(self, ticks):
        self.run.run(ticks / 20)

    @rule(chance=st.randoms(), share=st.sampled_from([0.3, 1]), ticks=st.integers(0, 30))
    def kill(self, chance, share, ticks):
        self.run.kill(*(spawn for spawn in self.run.living() if chance.random() <= share))
        self.run.run(ticks / 20)

    @rule(seat=SEATS, command=st.sampled_from([Join("P", "p"), Leave(), Away(), Back()]))
    def come_or_go(self, seat, command):
        self.run.step((seat, command))

    @rule(seat=SEATS, x=st.sampled_from([0, 30, 45, 190]))
    def walk(self, seat, x):
        self.run.put(seat, x, 0)

    @rule(is_open=st.booleans())
    def block_ground(self, is_open):
        self.run.do("set_door", door="Gate", open=is_open)

    @rule(limit=st.integers(0, 16))
    def change_limit(self, limit):
        self.run.do("set_limit", limit=limit)
        self.limits.append((self.run.tick, limit))

    @rule(action=st.sampled_from(["spawn", "despawn_all", "start", "reset", "stop"]))
    def control(self, action):
        self.run.ask(action)
        if not self.run.director.running:
            self.run.run(0.5).do("start")

    @rule()
    def restore(self):
        before = self.run.match.state_hash()
        self.run.restore()
        assert self.run.match.state_hash() == before

    @invariant()
    def credits_are_neither_made_nor_lost(self):
        terms = totals(self.run.decisions)
        bank = [d.inputs["bank"] for d in self.run.decisions if "generation" in d.inputs][-1]
        went = terms["spent"] + terms["overflow"] + terms["discarded"] - terms["refunded"]
        assert terms["initial"] + terms["income"] == pytest.approx(bank + went, abs=1e-6)
        account = self.run.director.state.account
        assert account.balance == pytest.approx(bank + account.income - account.overflow, abs=1e-6)

    @invariant()
    def every_slot_is_taken_within_the_limit_and_released_once(self):
        for decision in self.run.decisions[self.read :]:
            assert 0 <= decision.inputs.get("bank", 0) <= 80
            if judge := getattr(self, f"judge_{decision.action}", None):
                judge(decision.tick, **decision.inputs)
        self.read = len(self.run.decisions)
        assert sorted(self.alive) == [spawn["id"] for spawn in self.run.living()]
        pending = [o for o in self.run.director.spawner.state.pending if o.origin != "boss"]
        assert +self.unborn == Counter((order.group, order.kind) for order in pending)

    def population(self):
        return self.unborn.total() + sum(kind != "boss" for kind in self.alive.values())

    def limit(self, tick):
        limit = [limit for since, limit in self.limits if since <= tick][-1]
        return min(limit, BOSS_LIMIT) if self.phase == "boss" else limit

    def judge_phase(self, tick, phase, **_):
        self.phase = phase

    def judge_purchase(self, tick, group, members, generation, **_):
        assert not +self.unborn
        assert group not in self.paid_by
        self.paid_by[group] = generation
        self.unborn.update((group, kind) for kind in members)
        assert self.population() <= self.limit(tick)
        kinds = [*members, *self.alive.values()]
        assert max(kinds.count("keeper"), kinds.count("lancer")) <= 2

    def judge_birth(self, tick, id, kind, group):
        if group and kind != "splinter":
            assert self.population() <= self.limit(tick)
            assert tick - self.birth_tick >= 8
            self.birth_tick = tick
            self.judge_forfeit(tick, kind, group)
        self.alive[id] = kind

    def judge_refund(self, tick, kind, group, generation, refunded, cost, **_):
        assert (generation, 0 <= refunded <= cost) == (self.paid_by[group], True)
        self.judge_forfeit(tick, kind, group)

    def judge_forfeit(self, tick, kind, group, **_):
        self.unborn[group, kind] -= 1
        assert self.unborn[group, kind] >= 0

    def judge_release(self, tick, id, **_):
        del self.alive[id]


TestAccounting = Accounting.TestCase
TestAccounting.settings = settings(
    max_examples=int(os.environ.get("HORDEHOST_EXAMPLES", 30)),
    stateful_step_count=60,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
