"""One room's players and enemies, and the rules by which they fight.

Other packages use only these names and, to build a `World`'s tables, `tables`, `status_tables` and
`goal_records`.
"""

from hordehost_world.sim.abilities import Scales
from hordehost_world.sim.breakable_doors import BreakableDoors
from hordehost_world.sim.enemies import SpawnParams, shown_health
from hordehost_world.sim.goal_records import OBJECT_GOAL, PLACE_GOAL, PLAYER_GOAL
from hordehost_world.sim.goals import Goal
from hordehost_world.sim.kernels.group_placement import REJECTIONS, UNBOUNDED, Bounds, GroupLimits
from hordehost_world.sim.kernels.objects.obstacles import FIRST_DOOR_ID
from hordehost_world.sim.kernels.objects.records import OBJECT
from hordehost_world.sim.log import DESPAWN_DUE, ENEMY_DAMAGE_DUE, OBJECT_DAMAGE_DUE
from hordehost_world.sim.objects import ObjectStatus, Touch, WorldObjects
from hordehost_world.sim.players import PlayerStats, WorldPlayers
from hordehost_world.sim.rays import Viewpoint
from hordehost_world.sim.records import BEHAVIORS, CHASE, MARCH, WANDER
from hordehost_world.sim.shots import Shot
from hordehost_world.sim.spots import RingSearch
from hordehost_world.sim.statuses import HeldStatus
from hordehost_world.sim.telegraphs import Mark
from hordehost_world.sim.transforms import UNSCALED
from hordehost_world.sim.world import World
