name: field
rules: rules.py
map: { generator: field }
directors:
  - type: waves
    points: Gate
    waves: [{ enemies: [{ kind: grunt, count: 6 }] }]
levels:
  dungeon:
    map:
      generator: dungeon
      pieces:
        room:
          outline: [[-5.5, -5.5], [5.5, -5.5], [5.5, 5.5], [-5.5, 5.5]]
          obstacles: [[[2, 2], [3, 2], [3, 3], [2, 3]], [[-2, -2], [-3, -2], [-3, -3], [-2, -3]]]
          baked_radius: 0.5
          connectors: { north: [0, 0, 6], east: [6, 0, 0], south: [0, 0, -6], west: [-6, 0, 0] }
          connector_width: 3
        hall:
          outline: [[-1.5, -5.5], [1.5, -5.5], [1.5, 5.5], [-1.5, 5.5]]
          baked_radius: 0.5
          connectors: { in: [0, 0, -6], out: [0, 0, 6] }
          connector_width: 3
  camp:
    map: { outline: [[-9, -9], [9, -9], [9, 9], [-9, 9]] }
    directors: []
