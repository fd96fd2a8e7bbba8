# Walls and a door to walk into, and no enemy until one is asked for.
map:
  outline: [[-4, -4], [4, -4], [4, 4], [-4, 4]]
  obstacles: [[[1, 1], [2.5, 1.2], [1.4, 2.6]]]
start: [0, 0, 0]
control: anyone
doors:
  Gate: { start: [-1, 0, -4], end: [-1.3, 0, 4] }
