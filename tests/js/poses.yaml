# A game that moves its own players and judges its own shots.
map:
  outline: [[-15, -15], [15, -15], [15, 15], [-15, 15]]
start: [0, 0, 0]
players:
  movement: poses
  weapon: { claims: true, range: 50 }
directors:
  - { type: waves, pattern: ring, enemies: [brute], curve: flat, rate: 6, entrance_time: 0.1 }
