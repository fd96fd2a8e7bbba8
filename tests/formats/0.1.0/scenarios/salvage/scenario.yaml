name: salvage
map:
  outline: [[-20, -20], [20, -20], [20, 20], [-20, 20]]
start: [0, 0, -4]
spawn_points:
  West: { position: [-14, 0, 14], group: Gates }
  East: { position: [14, 0, 14], group: Gates }
  Shop: { position: [0, 0, -8], marker: none }
rounds: { countdown: 1 }
rules: rules.py
directors:
  - type: waves
    name: Horde
    pattern: portal
    points: [Gates]
    waves:
      - { delay: 1, enemies: [{ kind: grunt, count: 6 }] }
      - { delay: 8, enemies: [{ kind: grunt, count: 6 }, { kind: runner, count: 4 }] }
      - { delay: 8, enemies: [{ kind: runner, count: 8 }, { kind: brute, count: 2 }] }
  - type: rules
    name: Thieves
    pattern: ring
