"""Scenarios, the spawn pipeline, the directors and the pure `Match`."""
