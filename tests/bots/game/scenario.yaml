name: yard
map:
  outline: [[-20, -20], [20, -20], [20, 20], [-20, 20]]
  obstacles: [[[-30, 4], [12, 4], [12, 5], [-30, 5]]]
start: [0, 0, 0]
rules: rules.py
rounds: { countdown: 0 }
players: { bots: true, health: 1000 }
objects:
  crate: { solid: true, size: [6, 2, 1], at: [14, 0, 8] }
  lever: { at: [0, 0, 15] }
directors:
  - { type: waves, pattern: ring, loop: true, waves: [{ delay: 0, enemies: [{ kind: grunt, count: 6 }] }] }
levels:
  maze:
    map: { generator: maze }
