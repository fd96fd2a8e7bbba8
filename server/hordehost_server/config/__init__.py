"""A host's settings, and where they are read from."""
