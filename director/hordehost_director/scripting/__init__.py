"""How a game's own rules are loaded and run. `hordehost_director.rules` is what they import."""
