"""The director whose decisions a game's own rules make."""
