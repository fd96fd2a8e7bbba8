about:
  description: An arena that breathes, and leans in as the party chains its kills.
  genres: [arena, wave_shooter, bullet_hell]

map:
  outline: [[-12, -26], [12, -26], [26, -12], [26, 12], [12, 26], [-12, 26], [-26, 12], [-26, -12]]
  obstacles:
    - [[11, -2], [14, -2], [14, 2], [11, 2]]
    - [[-14, -2], [-11, -2], [-11, 2], [-14, 2]]
    - [[-2, 11], [2, 11], [2, 14], [-2, 14]]
    - [[-2, -14], [2, -14], [2, -11], [-2, -11]]

start: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]]

directors:
  - type: adaptive
    target: random
    ring_radius: 15
    ring_outer_radius: 22
    keep_away: 7
