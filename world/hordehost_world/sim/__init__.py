"""One room's players and enemies, and the rules by which they fight.

Other packages use only these names, and `tables` and `goal_records` to build a `World`'s tables.
"""

from hordehost_world.sim.abilities import Scales
from hordehost_world.sim.enemies import SpawnParams, shown_health
from hordehost_world.sim.goal_records import PLACE_GOAL, PLAYER_GOAL
from hordehost_world.sim.goals import Goal
from hordehost_world.sim.kernels.group_placement import REJECTIONS, UNBOUNDED, Bounds, GroupLimits
from hordehost_world.sim.log import DESPAWN_DUE
from hordehost_world.sim.players import PlayerStats, WorldPlayers
from hordehost_world.sim.records import BEHAVIORS, CHASE, MARCH, WANDER
from hordehost_world.sim.spots import RingSearch
from hordehost_world.sim.world import World
