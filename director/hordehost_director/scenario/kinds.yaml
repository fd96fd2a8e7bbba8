# The kinds that every scenario has. A scenario's own `kinds` are written in the same way.
grunt: { health: 40, speed: 2.6, damage: 10, size: 0.9 }
runner: { health: 20, speed: 5.2, damage: 6, size: 0.6 }
brute: { health: 200, speed: 1.5, damage: 25, size: 1.6 }
flyer:
  health: 30
  speed: 3.6
  damage: 8
  size: 0.7
  movement: { type: hover, height: 2 }
spitter:
  health: 35
  speed: 2.2
  damage: 7
  size: 0.85
  attack: { type: ranged, range: 8, interval: 2, damage_type: poison, knockback: 0 }
