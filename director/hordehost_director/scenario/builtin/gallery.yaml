# One station for each pattern, effect and curve, and an arena that plays in rounds.
about:
  description: Every pattern, effect and curve side by side, round an arena that plays in rounds.
  tags: [showcase]

map:
  outline: [[-50, -42], [50, -42], [50, 50], [-50, 50]]
  obstacles:
    - [[-22, -8], [-20, -8], [-20, 8], [-22, 8]]
    - [[20, -8], [22, -8], [22, 8], [20, 8]]

start: [[-2, 0, -4], [2, 0, -4], [2, 0, -6], [-2, 0, -6]]

rounds: { waves: 3 }
control: leader

spawn_points:
  ArenaNorth: { position: [0, 0, 9], group: Arena, marker: portal }
  ArenaSouth: { position: [0, 0, -9], group: Arena, marker: portal }
  ArenaEast: { position: [9, 0, 0], group: Arena, marker: portal }
  ArenaWest: { position: [-9, 0, 0], group: Arena, marker: portal }
  PointSpot: { position: [-45, 0, 28], group: Point }
  AreaSpot: { position: [-35, 0, 28], group: Area, size_x: 6, size_z: 6, marker: area }
  RingSpot: { position: [-25, 0, 28], group: Ring }
  OffscreenSpot: { position: [-15, 0, 28], group: Offscreen }
  Path1: { position: [-5, 0, 22], group: Path, order: 1, marker: path }
  Path2: { position: [-8, 0, 30], group: Path, order: 2, marker: path }
  Path3: { position: [-2, 0, 37], group: Path, order: 3, marker: path }
  Path4: { position: [-8, 0, 45], group: Path, order: 4, marker: path }
  PortalSpot: { position: [5, 0, 28], group: Portal, marker: portal }
  SkySpot: { position: [15, 0, 28], group: Sky, size_x: 6, size_z: 6, marker: area }
  BurrowSpot: { position: [25, 0, 28], group: Burrow, size_x: 6, size_z: 6, marker: area }
  TrickleSpot: { position: [35, 0, 28], group: Trickle }
  ScriptedSpot: { position: [45, 0, 28], group: Scripted }
  SmokeSpot: { position: [-36, 0, -22], group: Smoke }
  SwirlSpot: { position: [-24, 0, -22], group: Swirl }
  BeamSpot: { position: [-12, 0, -22], group: Beam }
  DirtSpot: { position: [0, 0, -22], group: Dirt }
  ImpactSpot: { position: [12, 0, -22], group: Impact }
  SparkleSpot: { position: [24, 0, -22], group: Sparkle }
  PlainSpot: { position: [36, 0, -22], group: Plain }
  SteadyPen: { position: [-32, 0, -35], group: Steady, size_x: 8, size_z: 5, marker: area }
  SteepPen: { position: [-16, 0, -35], group: Steep, size_x: 8, size_z: 5, marker: area }
  SteppedPen: { position: [0, 0, -35], group: Stepped, size_x: 8, size_z: 5, marker: area }
  BreatherPen: { position: [16, 0, -35], group: Breather, size_x: 8, size_z: 5, marker: area }
  FlatPen: { position: [32, 0, -35], group: Flat, size_x: 8, size_z: 5, marker: area }

turrets:
  ArenaTurret: { position: [0, 0, 0], range: 12, only: Arena }
  PointTurret: { <<: &slow { range: 20, interval: 2.5, damage: 14 }, position: [-45, 0, 32], only: Point }
  AreaTurret: { <<: *slow, position: [-35, 0, 32], only: Area }
  RingTurret: { <<: *slow, position: [-25, 0, 32], only: Ring }
  OffscreenTurret: { <<: *slow, position: [-15, 0, 32], only: Offscreen }
  PortalTurret: { <<: *slow, position: [5, 0, 32], only: Portal }
  SkyTurret: { <<: *slow, position: [15, 0, 32], only: Sky }
  BurrowTurret: { <<: *slow, position: [25, 0, 32], only: Burrow }
  TrickleTurret: { <<: *slow, position: [35, 0, 32], only: Trickle }
  ScriptedTurret: { <<: *slow, position: [45, 0, 32], only: Scripted }
  SteadyTurret: { <<: &sure { interval: 3.5, damage: 1000 }, position: [-32, 0, -39], only: Steady }
  SteepTurret: { <<: *sure, position: [-16, 0, -39], only: Steep }
  SteppedTurret: { <<: *sure, position: [0, 0, -39], only: Stepped }
  BreatherTurret: { <<: *sure, position: [16, 0, -39], only: Breather }
  FlatTurret: { <<: *sure, position: [32, 0, -39], only: Flat }

directors:
  - type: waves
    name: Arena
    pattern: portal
    max_alive: 10
    aggro_radius: 13
    prewarm: 6
    waves:
      - { name: Scouts, delay: 3, enemies: [{ kind: grunt, count: 4 }, { kind: runner, count: 2 }] }
      - { name: Pincer, order: mixed, enemies: [{ kind: grunt, count: 4 }, { kind: flyer, count: 3 }] }
      - { name: Siege, enemies: [{ kind: runner, count: 6 }, { kind: brute }, { kind: spitter, count: 2 }] }

  # The ten patterns.
  - <<: &station
      type: waves
      in_rounds: false
      curve: flat
      behavior: wander
      wander_radius: 3
      damage_scale: 0
      max_alive: 2
      lifetime: 20
    name: Point
    pattern: point
  - { <<: *station, name: Area, pattern: area, look: mixed }
  - { <<: *station, name: Ring, pattern: ring, target: RingSpot, ring_radius: 4, enemy: runner }
  - { <<: *station, name: Offscreen, pattern: offscreen, target: OffscreenSpot, offscreen_distance: 6 }
  - { <<: *station, name: Path, pattern: path, max_alive: 4, rate: 0.4 }
  - { <<: *station, name: Portal, pattern: portal, enemy: flyer, look: neon }
  - { <<: *station, name: Sky, pattern: sky }
  - { <<: *station, name: Burrow, pattern: burrow, enemy: spitter }
  - { <<: *station, name: Trickle, pattern: trickle, enemies: [grunt, runner, flyer] }
  - <<: *station
    name: Scripted
    pattern: scripted
    loop: true
    waves:
      - delay: 1
        script: [{ at: 0, kind: runner }, { at: 1.5, kind: runner, look: neon }]

  # The seven effects. Each enemy expires, so that its effect plays again.
  - { <<: &effect { <<: *station, max_alive: 1, lifetime: 5 }, name: Smoke, effect: smoke }
  - { <<: *effect, name: Swirl, effect: portal }
  - { <<: *effect, name: Beam, effect: beam, look: neon }
  - { <<: *effect, name: Dirt, effect: dirt, enemy: brute }
  - { <<: *effect, name: Impact, effect: impact }
  - { <<: *effect, name: Sparkle, effect: sparkle, enemy: runner }
  - { <<: *effect, name: Plain, effect: none }

  # The five curves, on the same wave.
  - <<: &pen
      <<: *station
      pattern: area
      behavior: hold
      waves: [{ delay: 1, enemies: [{ kind: grunt, count: 2 }] }]
      waves_to_run: 8
      restart_delay: 2
    name: Steady
    curve: steady
  - { <<: *pen, name: Steep, curve: steep }
  - { <<: *pen, name: Stepped, curve: stepped }
  - { <<: *pen, name: Breather, curve: breather }
  - { <<: *pen, name: Flat, curve: flat }
