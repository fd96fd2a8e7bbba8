"""What objects do on each tick."""
