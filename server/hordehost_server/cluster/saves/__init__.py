"""Suspended matches: what is stored of them, and how they come back."""
