"""Locomotion: routing, steering and separation of bodies on the navmesh."""

from hordehost_world.crowd.body import ABSENT, BODY, DRIVEN, SEEK, STILL
from hordehost_world.crowd.scratch import Workspace, set_workspace, workspace
from hordehost_world.crowd.sectors import build_sectors
from hordehost_world.crowd.step import step_crowd
