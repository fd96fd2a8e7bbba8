"""One navmesh out of pieces that were baked apart."""

from hordehost_world.nav.pieces.piece import Opening, Piece, Placement, Pose
from hordehost_world.nav.pieces.shape_index import ShapeIndex
from hordehost_world.nav.pieces.stitching import stitch

__all__ = ["Opening", "Piece", "Placement", "Pose", "ShapeIndex", "stitch"]
