"""A scenario bound to its map, in the form that rooms play."""
