# It fills the parts of a checkpoint that the built-in scenarios leave empty.
name: fortress
map:
  outline: [[-30, -30], [30, -30], [30, 30], [-30, 30]]
  obstacles:
    - [[-31, 14], [-12, 14], [-12, 16], [-31, 16]]
    - [[-8, 14], [8, 14], [8, 16], [-8, 16]]
    - [[12, 14], [31, 14], [31, 16], [12, 16]]
start: [[-2, 0, 0], [0, 0, 0], [2, 0, 0], [4, 0, 0]]
doors:
  West: { start: [-12, 0, 15], end: [-8, 0, 15] }
  East: { start: [8, 0, 15], end: [12, 0, 15], open: true }
  Sandbags: { start: [-20, 0, -5], end: [-20, 0, 5], height: 1 }
spawn_points:
  Outside: { position: [0, 0, 24] }
  Yard: { position: [0, 0, -12] }
  Road1: { position: [-26, 0, -26], group: Road, order: 1 }
  Road2: { position: [0, 0, -22], group: Road, order: 2 }
  Road3: { position: [26, 0, -26], group: Road, order: 3 }
turrets:
  Tower: { position: [0, 0, -4], range: 25, interval: 1.5, damage: 2 }
players:
  seats: 10
  health: 20000
  reconnect_grace: 120
  downed: { bleed_out: 20, speed: 1 }
  respawn: 120
  weapons:
    rifle: { damage: 2, interval: 0.3, magazine: 6, ammo: 900, auto_aim: true, slow: { seconds: 3 } }
    launcher: { type: projectile, speed: 5, gravity: 2, range: 20, pierce: 7, damage: 3, interval: 0.5 }
    torch: { type: explosion, range: 0, radius: 9, damage: 1, interval: 1, burn: { damage: 1 } }
kinds:
  archer: { health: 400, speed: 2, attack: none, shot: { speed: 4, range: 16, windup: 0.4, cooldown: 0.6 } }
  bombardier: { shell: { windup: 3, cooldown: 0.2 } }
rules: fortress.py
directors:
  - { type: rules, name: Garrison, pattern: ring, ring_radius: 12 }
  - { type: waves, name: Convoy, pattern: path, points: Road, rate: 0.3 }
  - type: credits
    name: Transports
    population_limit: 80
    drop_warning: 5
    cards: { shooter: { cost: 10 }, splinterbeast: { cost: 20 } }
    exploration: { income: 20, ceiling: 60, initial: 40, interval: 1, drop_chance: 1 }
