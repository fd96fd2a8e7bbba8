"""Weapons: what a shot hits, what that does, and what flies."""
