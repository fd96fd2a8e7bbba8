"""Bodies on a mesh, with no match around them."""

import numpy as np

from hordehost_world.crowd import BODY, SEEK, step_crowd, workspace
from hordehost_world.nav import Level

DT_S = 0.05


def level(mesh, baked_radius_m=0.4, **settings):
    """Unless a test says otherwise, its mesh is baked for its usual body."""
    mesh.baked_radius_m = mesh.baked_radius_m or baked_radius_m
    return Level(mesh, **settings)


class Herd:
    def __init__(self, mesh, starts, goal=None, **fields):
        radii_m = np.broadcast_to(fields.get("radius_m", 0.4), len(starts)).tolist()
        self.level = self.mesh = mesh if isinstance(mesh, Level) else level(mesh, radii_m=radii_m)
        self.tick = 0
        self.bodies = np.zeros(len(starts), BODY)
        self.bodies[["poly", "x_m", "y_m", "z_m"]] = [tuple(self.spot(at)) for at in starts]
        usual = {"mode": SEEK, "radius_m": 0.4, "speed_mps": 3.5, "accel_mps2": 20, "goal_poly": -1}
        for name, value in (usual | fields).items():
            self.bodies[name] = value
        self.bodies[["size_class", "min_gap_m", "margin_m"]] = [self.level.fit(r) for r in radii_m]
        if goal:
            self.chase(goal)

    def __getitem__(self, field):
        return self.bodies[field]

    def spot(self, at):
        return at if len(at) == 4 else self.mesh.nearest(at)

    def chase(self, goal, who=slice(None)):
        self.bodies[["goal_poly", "goal_x_m", "goal_y_m", "goal_z_m"]][who] = tuple(self.spot(goal))

    def shut(self, *doors):
        self.mesh = self.level.shutting(doors)
        return self

    def run(self, seconds=DT_S, space=None):
        space = space or workspace(self.level, len(self.bodies))
        for _ in range(round(seconds / DT_S)):
            step_crowd(self.mesh.ground, space, self.bodies, self.tick, DT_S)
            self.tick += 1
        return self

    @property
    def at(self):
        return np.column_stack([self["x_m"], self["y_m"], self["z_m"]]).astype(float)

    def gaps_m(self, point):
        return np.linalg.norm(self.at - point, axis=1)

    def closest_pair_m(self):
        gaps = np.linalg.norm(self.at[:, None] - self.at[None], axis=2)
        return gaps[np.triu_indices(len(gaps), 1)].min()
