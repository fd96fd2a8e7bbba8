name: keep
map:
  outline: [[-60, -60], [60, -60], [60, 60], [-60, 60]]
  obstacles: [[[6, 3], [12, 3], [12, 7], [6, 7]]]
start: [0, 0, 0]
rules: keep.py
options:
  difficulty: [normal, hard]
  lives: { min: 1, max: 9, default: 3 }
  storm: {}
objects:
  base: { size: [2, 2, 2], solid: true, health: 500, color: gold, at: [-8, 0, 4] }
  wall: { size: [4, 2.5, 0.4], solid: true, health: 300, color: tan }
levels:
  cellar:
    map: { outline: [[100, 0], [130, 0], [130, 24], [100, 24]] }
    start: [104, 0, 12]
