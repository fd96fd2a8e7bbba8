"""Results and dispatches, on their way to the studio's backend."""
