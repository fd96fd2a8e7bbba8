"""The navmesh: where bodies may stand, and the ways between those places."""

from hordehost_world.nav.auto_links import LinkLimits, with_auto_links
from hordehost_world.nav.doors import DoorSegment
from hordehost_world.nav.faces import MapError
from hordehost_world.nav.floor_fit import mesh_on_floor
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.importers import Imported, import_map, load_map, load_triangles
from hordehost_world.nav.importers.options import MapOptions
from hordehost_world.nav.importers.outline import from_outline
from hordehost_world.nav.level import Level
from hordehost_world.nav.links import OffMeshLink
from hordehost_world.nav.mesh import NavMesh, ShortestPath, Spot
