# Something happens on almost every tick, and much of it is random.
map:
  outline: [[-15, -15], [15, -15], [15, 15], [-15, 15]]
  obstacles: [[[3, -4], [5, -4], [5, 4], [3, 4]]]
start: [0, 0, 0]
control: anyone
players:
  respawn: 1
  weapon: { auto_aim: true, range: 7 }
directors:
  - type: waves
    name: Ring
    pattern: ring
    target: random
    enemies: [grunt, runner, spitter]
    curve: flat
    rate: 6
    max_alive: 16
