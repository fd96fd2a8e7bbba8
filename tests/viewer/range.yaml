# A shooting range. Its one target stands in the east, and only a player who aims there can hit it.
map:
  outline: [[-20, -20], [20, -20], [20, 20], [-20, 20]]
start: [0, 0, 0]
spawn_points:
  Butt: [12, 0, 0]
kinds:
  target: { health: 20, speed: 0, size: 6, attack: { type: none } }
players:
  weapons:
    rifle: { damage: 20, range: 40 }
    launcher: { type: projectile, damage: 20, range: 40, radius: 2, magazine: 50 }
sync: { interval: 0.25 }
directors:
  - { type: waves, name: Range, pattern: point, points: [Butt], enemy: target, rate: 5, max_alive: 1, curve: flat }
objects:
  gem: { pickup: true, at: [-9, 0, 9] }
  crate: { size: [2, 1, 1], health: 50, at: { position: [-9, 0, -9], yaw: 30 } }
