about:
  description: Five hubs in the wilds. Hold one to light it, and the rest of the dark gets worse.
  genres: [survival, horde_mode]

map:
  outline: [[-48, -48], [48, -48], [48, 48], [-48, 48]]
  obstacles:
    - [[22, 20], [30, 22], [28, 30], [20, 28]]
    - [[-30, 22], [-22, 20], [-20, 28], [-28, 30]]
    - [[20, -28], [28, -30], [30, -22], [22, -20]]
    - [[-28, -30], [-20, -28], [-22, -20], [-30, -22]]

start: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]]

spawn_points:
  Camp: { position: [0, 0, 0], marker: none }
  Mill: { position: [0, 0, 26], marker: none }
  Mine: { position: [26, 0, 0], marker: none }
  Ford: { position: [0, 0, -26], marker: none }
  Ruin: { position: [-26, 0, 0], marker: none }

directors:
  - type: zones
    target: random
    ring_radius: 16
    ring_outer_radius: 24
    keep_away: 10
    hubs:
      Camp: { radius: 10 }
      Mill: { radius: 9 }
      Mine: { radius: 9 }
      Ford: { radius: 9 }
      Ruin: { radius: 9 }
    spokes: [[Camp, Mill], [Camp, Mine], [Camp, Ford], [Camp, Ruin], [Mill, Mine], [Ford, Ruin]]
