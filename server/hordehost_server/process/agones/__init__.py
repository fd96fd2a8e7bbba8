"""Running as a game server of an Agones fleet."""
