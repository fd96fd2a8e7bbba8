name: survivors
rules: rules
map: { generator: graveyard }
rounds: { countdown: 5, time_limit: 330 } # The limit is dawn.
saves: { keep_days: 30 }
max_objects: 2000 # One more gem replaces the oldest.

players:
  bots: true
  downed: { bleed_out: 20, speed: 1.5, revive_time: 2.8, revive_range: 3 }
  respawn: 30
  respawn_at: teammate
  weapons: # Everyone has the wand. A class or a card gives each of the others.
    wand: { type: projectile, automatic: true, damage: 12, interval: 0.6, range: 10, fan: 9 }
    whip:
      type: melee
      automatic: true
      carried: false
      damage: 16
      interval: 1.1
      range: 4
      arc: 130
      knockback: 5
      targets: 6
    bow: { automatic: true, carried: false, damage: 18, interval: 1, range: 12, pierce: 2, fan: 6 }
    fireball:
      type: projectile
      automatic: true
      carried: false
      damage: 24
      interval: 2
      range: 10
      speed: 12
      size: 0.5
      radius: 2
      targets: 10
    aura:
      type: explosion
      automatic: true
      carried: false
      damage: 8
      interval: 1
      range: 0
      radius: 3.5
      falloff: 0
      targets: 20
      slow: { share: 0.3 }

statuses:
  warded: { damage_taken: 0 }

objects:
  gem: { pickup: true, magnet: 4, size: [0.3, 0.3, 0.3], color: cyan }
  big_gem: { pickup: true, magnet: 4, size: [0.6, 0.6, 0.6], color: gold }
  heart: { pickup: true, magnet: 1.5, size: [0.7, 0.7, 0.7], color: lightgreen, lifetime: 45 }

kinds:
  zombie:
    health: 12
    speed: 1.4
    damage: 8
    size: 0.8
    attack: { knockback: 0 }
    drops: [gem, { object: heart, chance: 0.006 }]
  bat: { base: zombie, health: 6, speed: 4.2, damage: 4, movement: { type: hover } }
  skeleton: { base: zombie, health: 30, speed: 2.3, damage: 12 }
  ghoul:
    base: skeleton
    health: 70
    speed: 3
    charge: { speed: 12, damage: 15, windup: 0.8, range: 10, cooldown: 4 }
  golem: { health: 300, speed: 1.7, damage: 18, size: 1.8, drops: [big_gem, heart] }
  lich:
    health: 24000
    speed: 3.2
    damage: 25
    size: 3.2
    movement: { type: fly }
    shell: { radius: 2.5, damage: 25, windup: 1.3, range: 18, cooldown: 4 }
    slam: { radius: 7, damage: 25, windup: 1.6, automatic: false }
    immune_to: [slowed]
    reward: 500
  lich_hunting:
    base: lich
    charge: { speed: 14, damage: 25, windup: 1.2, range: 16, min_range: 5, cooldown: 5 }
  lich_raging: { base: lich_hunting, size: 4, speed: 3.8, shell: { cooldown: 2 } }

directors:
  - type: waves
    name: Horde
    pattern: ring
    target: each
    ring_radius: 22
    ring_outer_radius: 36
    keep_away: 20
    effect: none
    health_bars: false
    curve: flat
    advance: timer
    max_alive: 1500
    waves: # Each lasts for its count times its gap.
      - name: The dead stir
        delay: 0
        gap: 0.2
        enemies: [{ kind: zombie, count: 170, speed: 1.4 }]
      - name: Bats leave the crypts
        gap: 0.1
        order: mixed
        enemies: [{ kind: zombie, count: 240 }, { kind: bat, count: 120 }]
      - name: Bones rattle
        gap: 0.07
        order: mixed
        enemies:
          - { kind: zombie, count: 350 }
          - { kind: skeleton, count: 200 }
          - { kind: ghoul, count: 25 }
          - { kind: golem, count: 4 }
      - name: The ground shakes
        gap: 0.045
        order: mixed
        enemies:
          - { kind: skeleton, count: 400 }
          - { kind: bat, count: 300, health: 3 }
          - { kind: ghoul, count: 50 }
          - { kind: golem, count: 10 }
      - name: Every grave opens
        gap: 0.008
        order: mixed
        enemies: [{ kind: zombie, count: 1700, health: 3, speed: 0.8 }]
      - name: There is no end to them
        gap: 0.025
        order: mixed
        enemies:
          - { kind: zombie, count: 3000, health: 3 }
          - { kind: skeleton, count: 3000, health: 1.5 }
  - { type: rules, name: Lich, pattern: ring, ring_radius: 12, keep_away: 8 }
