"""The `stress` director: it presses until a player has had enough, then lets up."""
