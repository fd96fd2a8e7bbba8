"""The simulated world: navmesh, crowd, enemy pool and combat."""
