name: yard
map: { outline: [[-20, -20], [20, -20], [20, 20], [-20, 20]] }
start: [0, 0, 0]
rules: rules.py
options:
  difficulty: [normal, hard]
  lives: { min: 1, max: 9, default: 3 }
players: { health: 100000, reconnect_grace: 5 }
saves: { gather: 8 }
rounds: { countdown: 0 }
directors:
  - { type: waves, name: Horde, pattern: ring, loop: true, waves: [{ delay: 0, enemies: [{ kind: grunt, count: 8 }] }] }
levels:
  maze: { map: { generator: maze } }
