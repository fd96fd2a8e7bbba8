"""One room's players and enemies, and the rules by which they fight."""
