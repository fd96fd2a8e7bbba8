about:
  description: A walled town with three directors under one threat cap.
  genres: [coop, survival, horde_mode]

map:
  outline: [[-60, -30], [60, -30], [60, 30], [-60, 30]]
  obstacles:
    - [[-40, 6], [-26, 6], [-26, 22], [-40, 22]]
    - [[-40, -22], [-26, -22], [-26, -6], [-40, -6]]
    - [[-18, 10], [-10, 10], [-10, 31], [-18, 31]]
    - [[-18, -31], [-10, -31], [-10, -10], [-18, -10]]
    - [[12, 5], [26, 5], [26, 16], [12, 16]]
    - [[12, -16], [26, -16], [26, -5], [12, -5]]
    - [[33, 12], [39, 12], [39, 24], [33, 24]]
    - [[33, -24], [39, -24], [39, -12], [33, -12]]

start: [[-53, 0, -1], [-51, 0, -1], [-51, 0, 1], [-53, 0, 1]]

# A teammate who is quick can pick up the fallen.
players: { downed: { bleed_out: 8, speed: 1, revive_time: 2 }, respawn: 1 }

spawn_points:
  Gate: { position: [-52, 0, 0], marker: none }
  Market: { position: [0, 0, 0], marker: none }
  Keep: { position: [48, 0, 0], marker: none }

threat_cap: 45

directors:
  # The set pieces. When a wave is due, the others stand back until it is out.
  - type: clock
    name: Siege
    priority: 2
    quiet: [70, 100]
    per_ship: 3
    roster: { chaser: { cost: 1 }, lancer: { cost: 3, min_strength: 14 } }
    max_roamers: 0
    target: random
    ring_radius: 20
    ring_outer_radius: 28
    keep_away: 12

  # Wanderers, mobs and specials, paced by how the players are coping.
  - type: stress
    name: Horde
    priority: 1
    wanderers: { count: 8 }

  # The background. It takes whatever room is left, and lit ground is safe from it.
  - type: zones
    name: Streets
    target: random
    ring_radius: 16
    ring_outer_radius: 24
    keep_away: 10
    rate_curve: [[0, 0.3], [600, 1]]
    elite_curve: [[120, 0], [600, 0.2]]
    hubs: { Gate: { lit: true }, Market: { radius: 10 }, Keep: { radius: 10 } }
    spokes: [[Gate, Market], [Market, Keep]]
