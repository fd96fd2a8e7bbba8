"""How a player moves over the navmesh. Hosts and clients share this code."""
