"""The `adaptive` director: one intensity, a breathing cycle, a budget and a cap."""
