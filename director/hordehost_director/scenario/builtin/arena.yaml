about:
  description: Three waves out of four portals, in a walled yard with a turret.
  genres: [arena, wave_shooter, coop]

map:
  outline: [[-16, -16], [16, -16], [16, 16], [-16, 16]]
  obstacles:
    - [[3.5, 3.5], [6, 3.5], [6, 6], [3.5, 6]]
    - [[-6, 3.5], [-3.5, 3.5], [-3.5, 6], [-6, 6]]
    - [[3.5, -6], [6, -6], [6, -3.5], [3.5, -3.5]]
    - [[-6, -6], [-3.5, -6], [-3.5, -3.5], [-6, -3.5]]

start: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]]

spawn_points:
  ArenaNorth: { position: [0, 0, 9], group: Arena, marker: portal }
  ArenaSouth: { position: [0, 0, -9], group: Arena, marker: portal }
  ArenaEast: { position: [9, 0, 0], group: Arena, marker: portal }
  ArenaWest: { position: [-9, 0, 0], group: Arena, marker: portal }

turrets:
  ArenaTurret: { position: [0, 0, 0], range: 12, only: Arena }

directors:
  - type: waves
    name: Arena
    pattern: portal
    curve: steady
    position: [0, 0, 0]
    max_alive: 10
    aggro_radius: 13
    prewarm: 6
    waves:
      - name: Scouts
        delay: 3
        gap: 1.0
        points: [ArenaNorth, ArenaSouth]
        enemies:
          - { kind: grunt, count: 4 }
          - { kind: runner, count: 2, gap: 0.5 }
      - name: Pincer
        delay: 4
        gap: 0.7
        points: [ArenaEast, ArenaWest]
        order: mixed
        enemies:
          - { kind: grunt, count: 4 }
          - { kind: flyer, count: 3 }
      - name: The Brute
        delay: 5
        gap: 0.6
        points: [ArenaNorth, ArenaEast, ArenaSouth, ArenaWest]
        enemies:
          - { kind: runner, count: 6, gap: 0.3 }
          - { kind: brute, count: 1 }
          - { kind: spitter, count: 2 }
