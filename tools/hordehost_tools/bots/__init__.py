"""Bots: the same AI plays over sockets and offline."""
