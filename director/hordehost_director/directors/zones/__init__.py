"""The `zones` director: what spawns, and how often, depends on the ground."""
