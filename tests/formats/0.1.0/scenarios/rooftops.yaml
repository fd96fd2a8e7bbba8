# Poses, claims and readying up, which no built-in scenario has.
name: rooftops
map:
  outline: [[-15, -15], [15, -15], [15, 15], [-15, 15]]
start: [[-1, 0, 0], [1, 0, 0], [0, 0, 2]]
players:
  health: 2000
  movement: poses
  weapon: { damage: 5, claims: true }
rounds: { ready_up: true, countdown: 1 }
directors:
  - { type: waves, pattern: ring, ring_radius: 10, rate: 1, max_alive: 6 }
