name: holdout
about: Board up a pumping station, and keep its generator running through seven waves.
rules: rules.py
rounds: { countdown: 2 }

#                  ┌───┄┄───┐
#                  │Workshop│
#             ┌─┄┄─┴─══┬────┘       ┄┄ a window
#   ┌─────────┤        ├─────────┐  ══ a door to buy
#   ┆ Armoury ║  Hall  ║Infirmary┆
#   └─────────┴─┄┄──┄┄─┴─────────┘
map:
  outline: [[-24, -19], [24, -19], [30, -11], [30, 14], [19, 26], [-14, 26], [-30, 12], [-30, -11]]
  obstacles:
    # The walls, from one opening to the next.
    - [[-3, -7.4], [3, -7.4], [3, -6.6], [-3, -6.6]]
    - [[-5.5, -7.4], [-5.5, -6.6], [-7.6, -6.6], [-7.6, -3], [-8.4, -3], [-8.4, -6.6],
       [-19.6, -6.6], [-19.6, -3], [-20.4, -3], [-20.4, -7.4]]
    - [[5.5, -7.4], [5.5, -6.6], [7.6, -6.6], [7.6, -3], [8.4, -3], [8.4, -6.6],
       [19.6, -6.6], [19.6, -3], [20.4, -3], [20.4, -7.4]]
    - [[-20.4, -0.5], [-19.6, -0.5], [-19.6, 2.6], [-8.4, 2.6], [-8.4, -0.5], [-7.6, -0.5],
       [-7.6, 6.6], [-6, 6.6], [-6, 7.4], [-8.4, 7.4], [-8.4, 3.4], [-20.4, 3.4]]
    - [[20.4, -0.5], [19.6, -0.5], [19.6, 2.6], [8.4, 2.6], [8.4, -0.5], [7.6, -0.5],
       [7.6, 6.6], [4.5, 6.6], [4.5, 7.4], [12.6, 7.4], [12.6, 15.6], [7, 15.6], [7, 16.4],
       [13.4, 16.4], [13.4, 6.6], [8.4, 6.6], [8.4, 3.4], [20.4, 3.4]]
    - [[-3.5, 6.6], [2, 6.6], [2, 7.4], [-0.6, 7.4], [-0.6, 15.6], [4.5, 15.6], [4.5, 16.4],
       [-1.4, 16.4], [-1.4, 7.4], [-3.5, 7.4]]
    # Two water tanks and a shed.
    - [[-19, 9], [-17, 8], [-15, 9], [-15, 11.4], [-17, 12.4], [-19, 11.4]]
    - [[-13, 14], [-11, 13], [-9, 14], [-9, 16.4], [-11, 17.4], [-13, 16.4]]
    - [[19, 9], [24, 9], [24, 13], [19, 13]]
start: [[-2, 0, -2.5], [2, 0, -2.5], [-2, 0, 2.5], [2, 0, 2.5]]

doors:
  # A barricade is low enough to shoot over. With a short `detour`, enemies break the nearest.
  Porch window:
    <<: &boards { height: 1, health: 100, repair: 25, detour: 4 }
    start: [-5.5, 0, -7]
    end: [-3, 0, -7]
  Yard window: { start: [3, 0, -7], end: [5.5, 0, -7], <<: *boards }
  Back window: { start: [-6, 0, 7], end: [-3.5, 0, 7], <<: *boards }
  Armoury window: { start: [-20, 0, -3], end: [-20, 0, -0.5], <<: *boards }
  Infirmary window: { start: [20, 0, -3], end: [20, 0, -0.5], <<: *boards }
  Workshop window: { start: [4.5, 0, 16], end: [7, 0, 16], <<: *boards }
  Armoury: { start: [-8, 0, -3], end: [-8, 0, -0.5] }
  Infirmary: { start: [8, 0, -3], end: [8, 0, -0.5] }
  Workshop: { start: [2, 0, 7], end: [4.5, 0, 7] }

spawn_points:
  Road: { position: [-6, 0, -17], size_x: 8, size_z: 2 }
  Gate: { position: [7, 0, -17], size_x: 8, size_z: 2 }
  Tanks: { position: [-6, 0, 21], size_x: 5, size_z: 3 }
  Marsh: { position: [-27, 0, -2], size_x: 2, size_z: 8 }
  Field: { position: [27, 0, -2], size_x: 2, size_z: 8 }
  Woods: { position: [7, 0, 24], size_x: 8, size_z: 2 }
  # Where a player stands to repair each window.
  Porch window: { position: [-4.25, 0, -6], marker: none }
  Yard window: { position: [4.25, 0, -6], marker: none }
  Back window: { position: [-4.75, 0, 6], marker: none }
  Armoury window: { position: [-19, 0, -1.75], marker: none }
  Infirmary window: { position: [19, 0, -1.75], marker: none }
  Workshop window: { position: [5.75, 0, 15], marker: none }
  # Where each thing is sold.
  carbine: { position: [-14, 0, 1], marker: none }
  vest: { position: [14, 0, 1], marker: none }
  ammo: { position: [10.5, 0, 11.5], marker: none }

players:
  bots: true
  solid: true
  downed: { bleed_out: 30, speed: 1 }
  respawn: never
  respawn_on_wave: true
  weapons:
    pistol: { damage: 20, interval: 0.3, range: 14, magazine: 10, reload: 1.4 }
    shove: { type: melee, damage: 5, arc: 160, knockback: 10, interval: 0.8, applies: { staggered: 1 } }
    carbine: { damage: 20, interval: 0.15, range: 16, magazine: 30, reload: 2, pierce: 1, carried: false }
    sentry: { damage: 10, interval: 0.3, range: 9, carried: false }

statuses:
  staggered: { can_move: false, can_fire: false }
  limping: { speed: 0.5 }

objects:
  generator: { size: [2.4, 1, 1.6], solid: true, health: 1500, repair: 10, color: gold, at: [0, 0, 0] }
  wall: { size: [3, 1, 0.5], solid: true, health: 400, repair: 40, detour: 6, color: peru }
  spikes:
    size: [2.2, 0.2, 2.2]
    health: 80
    color: tomato
    trigger: { by: enemies, damage: 12, interval: 0.5, applies: { limping: 0.6 } }
  turret: { size: [0.8, 1.2, 0.8], solid: true, health: 200, repair: 30, weapon: sentry, color: cyan }
  bench:
    size: [3, 0.9, 0.8]
    solid: true
    color: slategray
    at: [[-14, 0, 2.1], [-15, 0, -6.1], [14, 0, 2.1], [12, 0, -6.1], [16, 0, -6.1],
         { position: [12.1, 0, 11.5], yaw: 90 }]
  truck: { size: [5, 2, 2.2], solid: true, color: darkolivegreen, at: { position: [15, 0, -12], yaw: 20 } }

# A kill's `reward` is the points that it pays. Brutes ignore players, and go for the generator.
kinds:
  walker: { health: 95, speed: 2.2, damage: 12, reward: 40, targets: [generator, turret] }
  runner: { health: 55, speed: 4.5, damage: 8, reward: 30, targets: [generator, turret] }
  bloater: { health: 120, reward: 60, targets: [generator, turret] }
  brute: { health: 850, speed: 1.9, damage: 40, reward: 150, targets: { objects: [generator], distraction: 0 } }
  butcher: { base: brute, health: 5000, size: 2, damage: 70, reward: 500, slam: { damage: 30 } }

directors:
  - type: waves
    name: Horde
    pattern: burrow
    points: [Road, Gate, Tanks, Marsh, Field, Woods]
    max_alive: 60
    curve: flat
    health_scale: 1 # The simplest dial for difficulty.
    waves:
      - { delay: 12, gap: 1, points: [Road, Gate], enemies: [{ kind: walker, count: 18 }] }
      - <<: &wave { delay: 18, order: mixed }
        gap: 0.6
        points: [Road, Gate, Tanks]
        enemies: [{ kind: walker, count: 26 }, { kind: runner, count: 10 }]
      - { <<: *wave, gap: 0.5, enemies: [{ kind: walker, count: 38 }, { kind: brute, count: 2 }] }
      - { <<: *wave, gap: 0.2, enemies: [{ kind: runner, count: 70 }] }
      - <<: *wave
        gap: 0.35
        enemies:
          - { kind: walker, count: 48, health: 1.5 }
          - { kind: bloater, count: 8 }
          - { kind: brute, count: 4 }
      - <<: *wave
        gap: 0.28
        enemies:
          - { kind: walker, count: 50, health: 2 }
          - { kind: runner, count: 30 }
          - { kind: brute, count: 6 }
      - <<: *wave
        gap: 0.25
        enemies:
          - { kind: walker, count: 60, health: 2 }
          - { kind: runner, count: 36, health: 1.5 }
          - { kind: brute, count: 8 }
          - { kind: butcher, points: [Road] }
