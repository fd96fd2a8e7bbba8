map:
  outline: [[100, 0], [130, 0], [130, 24], [100, 24]]
  obstacles: [[[114, 0], [116, 0], [116, 10], [114, 10]], [[114, 14], [116, 14], [116, 24], [114, 24]]]
start: [104, 0, 12]
spawn_points: { Stairs: [126, 0, 12] }
doors:
  Gate: { start: [115, 0, 10], end: [115, 0, 14], health: 30 }
turrets:
  Gun: { position: [102, 0, 2] }
objects:
  gem: { at: [[108, 0, 20], [109, 0, 20]] }
directors:
  - { type: rules, name: Guards, points: [Stairs] }
