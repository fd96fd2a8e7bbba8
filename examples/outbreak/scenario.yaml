name: outbreak
about: Two chapters through an infected town, from safe room to safe room.
rules: rules.py
rounds: { countdown: 2 }
options:
  difficulty: { choices: [easy, normal, hard], default: normal }

players:
  bots: true
  speed: 4
  friendly_fire: 0.15
  downed: { bleed_out: 40, speed: 0.6, revive_time: 4, revive_health: 0.35 }
  respawn: never # The rules bring the dead back in the next chapter.
  weapons:
    rifle: { damage: 16, interval: 0.16, range: 22, spread: 2, magazine: 30, reload: 2, noise: 10 }
    shotgun:
      { damage: 9, pellets: 8, interval: 0.8, range: 10, spread: 9, pierce: 1, magazine: 8,
        reload: 2.5, noise: 16 }
    axe: { type: melee, damage: 35, interval: 0.8, targets: 3, knockback: 6, friendly_fire: 0 }
    pipe_bomb: { type: explosion, damage: 250, range: 0, radius: 5, self_damage: 0.15, carried: false }

statuses:
  healing: { can_move: false, can_fire: false }

kinds:
  common:
    health: 45
    speed: 4.8
    damage: 8
    size: 0.7
    attack: { knockback: 0 }
    senses: { idle: sleep, sight: 7, near: 2, alarm: 4, memory: 6 }
  pinner:
    base: pinner
    health: 180
    charge: { grab: { type: pin, damage: 5, break_damage: 60, duration: never } }
  puller:
    base: puller
    health: 160
    shot: { grab: { type: pull, break_damage: 50, duration: never } }
  tank:
    health: 7000
    speed: 4.2
    damage: 33
    size: 2
    reward: 50
    attack: { interval: 1.5, knockback: 10 }
    shell: { telegraph: rock, range: 20, min_range: 6, radius: 2, damage: 30, cooldown: 5 }

directors:
  - { type: rules, name: Sleepers, pattern: area, points: Crowds, effect: none }
  - type: stress
    name: Horde
    auto_start: false # It begins as the safe room's door opens.
    distance: [26, 42]
    wanderers: { count: 0 }
    mobs: { size: [24, 30], every: [25, 40], in_crescendo: [9, 12], pool: [common] }
    specials: { cooldown: [12, 24], pool: [pinner, puller] }

# Chapter 1, the town. The rules expect the same names of doors and points in every chapter.
map:
  outline:
    [[0, 2], [8, 2], [8, 5], [10, 5], # The safe room
     [10, 0], [44, 0], [44, -14], [48, -14], [48, 0], [80, 0], # Main Street, and an alley
     [80, 20], [98, 20], [98, 24], [80, 24], [80, 40], # Church Road
     [92, 40], [92, 66], [78, 66], [78, 82], [74, 82], [74, 66], [50, 66], # The square
     [50, 56], [46, 56], [46, 66], [22, 66], [22, 84], [60, 84], # The gate, and the car park
     [60, 87], [62, 87], [62, 84], [70, 84], [70, 92], [62, 92], [62, 89], [60, 89], # The shelter
     [60, 92], [16, 92], [16, 42], [46, 42], [46, 50], [50, 50], [50, 40], [68, 40], [68, 14],
     [35, 14], [35, 16], [44, 16], [44, 28], [24, 28], [24, 16], [32, 16], [32, 14], # The chemist's
     [10, 14], [10, 7], [8, 7], [8, 10], [0, 10]]
  obstacles:
    - [[70, 50], [73, 50], [75, 52], [75, 55], [73, 57], [70, 57], [68, 55], [68, 52]] # A fountain
    - [[83, 45], [88, 45], [88, 49], [83, 49]] # Two kiosks
    - [[83, 57], [88, 57], [88, 61], [83, 61]]
    - [[27, 20], [31, 20], [31, 21], [27, 21]] # Shelves
    - [[36, 20], [41, 20], [41, 21], [36, 21]]
start: [[4, 0, 7], [4, 0, 5], [2, 0, 7], [2, 0, 5]]
doors:
  Door: { start: [9, 0, 5], end: [9, 0, 7] }
  Gate: { start: [49, 0, 50], end: [49, 0, 56] }
  Shelter: { start: [61, 0, 87], end: [61, 0, 89] }
spawn_points:
  Door: { position: [8, 0, 6], marker: none }
  Lever: { position: [51, 0, 58], marker: none }
  Shelter: { position: [66, 0, 88], marker: none }
  Street: { position: [40, 0, 7], size_x: 30, size_z: 12, <<: &crowd { group: Crowds, marker: none } }
  Corner: { position: [74, 0, 20], size_x: 10, size_z: 34, <<: *crowd }
  Chemist: { position: [34, 0, 24], size_x: 18, size_z: 5, <<: *crowd }
  Square: { position: [77, 0, 53], size_x: 30, size_z: 22, <<: *crowd }
  CarPark: { position: [26, 0, 54], size_x: 16, size_z: 20, <<: *crowd }
  BackStreet: { position: [38, 0, 88], size_x: 34, size_z: 6, <<: *crowd }
objects:
  medkit: { pickup: true, color: springgreen, at: [[26, 0, 26], [42, 0, 26], [53, 0, 64]] }
  pipe_bomb: { pickup: true, color: orange, at: [[46, 0, -12], [72, 0, 38]] }
  lit_bomb: { color: red }
  lever: { size: [0.4, 1.2, 1], color: gold, at: [50.3, 0, 58] }
  car:
    size: [1.9, 1.2, 4.4]
    solid: true
    color: steelblue
    at:
      - { position: [20, 0, 2], yaw: 90 }
      - { position: [27, 0, 10], yaw: 65 }
      - { position: [52, 0, 12], yaw: 90 }
      - { position: [58, 0, 4], yaw: 130 }
      - { position: [77, 0, 31], yaw: 15 }
      - [38, 0, 45]
      - [35, 0, 45]
      - [26, 0, 45]
      - [41, 0, 63]
      - [32, 0, 63]
      - { position: [40, 0, 86], yaw: 80 }
  container: { size: [2.5, 2.6, 10], solid: true, color: indianred }

levels:
  docks: docks.yaml
