"""Bodies on a mesh, with no match around them."""

import numpy as np

from hordehost_world.crowd import BODY, SEEK, step_crowd, workspace

DT_S = 0.05


class Herd:
    def __init__(self, mesh, starts, goal=None, **fields):
        self.mesh, self.tick = mesh, 0
        self.bodies = np.zeros(len(starts), BODY)
        self.bodies[["poly", "x_m", "y_m", "z_m"]] = [tuple(self.spot(at)) for at in starts]
        usual = {"mode": SEEK, "radius_m": 0.4, "speed_mps": 3.5, "accel_mps2": 20, "goal_poly": -1}
        for name, value in (usual | fields).items():
            self.bodies[name] = value
        if goal:
            self.chase(goal)

    def __getitem__(self, field):
        return self.bodies[field]

    def spot(self, at):
        return at if len(at) == 4 else self.mesh.nearest(at)

    def chase(self, goal, who=slice(None)):
        self.bodies[["goal_poly", "goal_x_m", "goal_y_m", "goal_z_m"]][who] = tuple(self.spot(goal))

    def run(self, seconds=DT_S, space=None):
        space = space or workspace(self.mesh, len(self.bodies))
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
