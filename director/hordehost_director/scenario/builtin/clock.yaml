about:
  description: A long quiet among asteroids, a warning, then chasers and lancers.
  genres: [survival, coop]

map:
  outline: [[-40, -40], [40, -40], [40, 40], [-40, 40]]
  obstacles:
    - [[10, 8], [15, 7], [17, 12], [12, 15]]
    - [[-18, 10], [-13, 12], [-14, 18], [-20, 16]]
    - [[-8, -20], [-2, -21], [0, -16], [-6, -14]]

start: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]]

directors:
  - type: clock
    target: random
    ring_radius: 22
    ring_outer_radius: 28
    keep_away: 15
