# Enemies that come from beyond the view's range, and a player whom nothing moves.
map:
  outline: [[-20, -20], [20, -20], [20, 20], [-20, 20]]
start: [0, 0, 0]
control: anyone
view: { range: 8 }
sync: { interval: 0.25, grace: 0 }
players:
  invulnerable: true
  weapon: { auto_aim: true, range: 7 }
directors:
  - type: waves
    name: Ring
    pattern: ring
    target: random
    enemies: [runner]
    curve: flat
    rate: 6
    max_alive: 16
