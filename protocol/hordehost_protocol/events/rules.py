"""What a game's own rules say."""
