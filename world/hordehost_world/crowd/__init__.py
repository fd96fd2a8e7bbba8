"""Locomotion: bodies that find their way over the navmesh and keep out of each other's."""

from hordehost_world.crowd.body import ABSENT, BODY, DRIVEN, SEEK, STILL
from hordehost_world.crowd.districts import divide
from hordehost_world.crowd.scratch import Workspace, share, workspace
from hordehost_world.crowd.step import step_crowd

__all__ = [
    "ABSENT",
    "BODY",
    "DRIVEN",
    "SEEK",
    "STILL",
    "Workspace",
    "divide",
    "share",
    "step_crowd",
    "workspace",
]
