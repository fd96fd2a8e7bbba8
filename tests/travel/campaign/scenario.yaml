name: street
map: { outline: [[-20, -20], [20, -20], [20, 20], [-20, 20]] }
start: [0, 0, 0]
rules: rules.py
options:
  difficulty: [normal, hard]
  lives: { min: 1, max: 9, default: 3 }
  storm: {}
statuses:
  brave: { damage: 2 }
kinds:
  spitter: { base: lancer }
objects:
  crate: { solid: true, health: 50, size: [1, 1, 1], at: [5, 0, 5] }
  gem: { pickup: true }
players:
  health: 1000
  weapons:
    pistol: {}
    rifle: { carried: false, magazine: 10, ammo: 20 }
directors:
  - { type: waves, name: Horde, pattern: ring, loop: true, waves: [{ delay: 0, enemies: [{ kind: grunt, count: 30 }, { kind: runner, count: 5 }] }] }
levels:
  cellar: cellar.yaml
  roof:
    map: { outline: [[200, 0], [230, 0], [230, 30], [200, 30]] }
