"""Bots: one brain, played over sockets or offline."""
