"""Recordings: one file with all that it takes to play a match again, or just to show it."""
