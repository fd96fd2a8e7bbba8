"""The tick loop: when rooms step, what is committed, and what guards it against a stuck room."""
