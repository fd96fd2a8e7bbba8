"""The `waves` director: a table of waves, made harder along a curve."""
