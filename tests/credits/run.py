"""A `credits` director that a test plays by hand."""

import math
from collections import Counter

from hordehost_world.sim.kernels.damage import hurt_enemy
from tests.match.game import Game
from tests.nav.maps import box

PLAIN = {"outline": box(-150, -150, 150, 150)}
SHOOTERS = {"shooter": {"cost": 10}}


def packs_of(*members, **profile):
    """A profile that buys one group at every opportunity."""
    fixed = {"modes": {"single": 0, "template": 1}, "templates": {"pack": list(members)}}
    return {"initial": 100, "saving_chance": 0, **fixed, **profile}


def totals(decisions):
    """Each term of the accounts, totalled from the decisions alone."""
    terms = ("initial", "income", "spent", "overflow", "discarded", "refunded")
    return {term: math.fsum(d.inputs.get(term, 0) for d in decisions) for term in terms}


class Run(Game):
    """Enemies stand still and players cannot be hurt, unless a test says otherwise."""

    def __init__(self, credits=(), **scenario):
        director = {"type": "credits", "name": "C", "behavior": "hold", **dict(credits)}
        defaults = {"map": PLAIN, "players": {"invulnerable": True}}
        super().__init__(directors=[director], **defaults | scenario)

    @property
    def director(self):
        return self.match.directors["C"]

    def decided(self, action):
        return [decision for decision in self.decisions if decision.action == action]

    def until_decided(self, action, seconds=120):
        before = len(self.decided(action))
        for _ in range(seconds * 20):
            self.step()
            if any(decision.action == action for decision in self.match.timeline.decisions):
                return self.decided(action)[before]
        raise AssertionError(f"no {action} in {seconds} s: {self.decisions[-3:]}")

    def put(self, seat, x, z):
        world = self.match.world
        spot = world.mesh.nearest((x, 0, z))
        world._players[["poly", "x_m", "y_m", "z_m"]][seat] = spot[:]

    def living(self, **fields):
        """The `spawned` of each."""
        spawns = self.all("spawned", **fields)
        return [spawn for spawn in spawns if self.match.world.enemies.is_living(spawn["id"])]

    def kinds(self):
        return Counter(spawn["kind"] for spawn in self.living())

    def kill(self, *spawns):
        """As a shot from seat 0 would. The next tick settles it."""
        world = self.match.world
        for spawn in spawns:
            slot = world._pool.slots[spawn["id"]]
            hurt_enemy(world._context.sim, slot, 1e9, 0, 0, self.tick + 1)
        self.step()
