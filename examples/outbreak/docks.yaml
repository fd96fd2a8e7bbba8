# Chapter 2. All that is not here is as in scenario.yaml.
map:
  outline:
    [[0, 2], [8, 2], [8, 5], [10, 5], # The safe room
     [10, -6], [56, -6], [56, 22], [18, 22], [18, 24], # The warehouse
     [80, 24], [80, 44], [96, 44], # The container yard, and the bridge
     [96, 26], [112, 26], [112, -10], # The quay, and the pier
     [115, -10], [115, -12], [112, -12], [112, -20], [120, -20], [120, -12], [117, -12], # The boathouse
     [117, -10], [120, -10], [120, 26], [128, 26], [128, 64], [96, 64], [96, 50], [80, 50],
     [80, 58], [60, 58], [60, 74], [55, 74], [55, 58], [10, 58], [10, 24], [13, 24], [13, 22], [10, 22],
     [10, 12], [48, 12], [48, 10], [10, 10], # The warehouse's inner wall
     [10, 7], [8, 7], [8, 10], [0, 10]]
  obstacles:
    - [[18, -2], [30, -2], [30, -0.5], [18, -0.5]] # Racks
    - [[18, 4], [30, 4], [30, 5.5], [18, 5.5]]
    - [[35, -2], [47, -2], [47, -0.5], [35, -0.5]]
    - [[35, 4], [47, 4], [47, 5.5], [35, 5.5]]
    - [[26, 16], [42, 16], [42, 17.5], [26, 17.5]]
    - [[108, 42], [113, 42], [113, 47], [108, 47]] # A crane's foot
start: [[4, 0, 7], [4, 0, 5], [2, 0, 7], [2, 0, 5]]
doors:
  Door: { start: [9, 0, 5], end: [9, 0, 7] }
  Gate: { start: [81, 0, 44], end: [81, 0, 50] }
  Shelter: { start: [115, 0, -11], end: [117, 0, -11] }
spawn_points:
  Door: { position: [8, 0, 6], marker: none }
  Lever: { position: [79, 0, 42], marker: none }
  Shelter: { position: [116, 0, -16], marker: none }
  Tank: { position: [102, 0, 47], marker: none }
  Racks: { position: [42, 0, 2], size_x: 24, size_z: 14, <<: &crowd { group: Crowds, marker: none } }
  Loading: { position: [36, 0, 19], size_x: 24, size_z: 5, <<: *crowd }
  WestYard: { position: [28, 0, 42], size_x: 28, size_z: 26, <<: *crowd }
  EastYard: { position: [58, 0, 42], size_x: 24, size_z: 26, <<: *crowd }
  Pier: { position: [116, 0, 10], size_x: 6, size_z: 30, <<: *crowd }
objects:
  medkit: { at: [[1, 0, 9], [3, 0, 9], [5, 0, 9], [76, 0, 36], [58, 0, 72]] }
  pipe_bomb: { at: [[1, 0, 3], [54, 0, -4]] }
  lever: { at: [79.7, 0, 42] }
  container:
    at:
      - [24, 0, 32]
      - [24, 0, 48]
      - { position: [37, 0, 38], yaw: 90 }
      - { position: [40, 0, 51], yaw: 90 }
      - [51, 0, 32]
      - { position: [54, 0, 46], yaw: 20 }
      - { position: [67, 0, 30], yaw: 90 }
      - { position: [119, 0, 57], yaw: 90 }
      - [123, 0, 36]
