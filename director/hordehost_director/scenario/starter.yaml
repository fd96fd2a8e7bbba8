# A hordehost scenario. Distances are in metres, times in seconds, and y is up.
#
#   hordehost check FILE            names every mistake
#   hordehost plan FILE --wave 2    prints a wave's timetable
#   hordehost demo FILE             lets you play it in a browser, beside bots
#   hordehost catalog               lists patterns, effects, curves and enemies
#
# For completion in an editor, run `hordehost schema > scenario.schema.json` and make this
# the first line: `# yaml-language-server: $schema=scenario.schema.json`

# Flat ground as [x, z] corners. To try your own navmesh, run `hordehost demo FILE --map level.obj`.
# To keep it, write `map: level.obj` and move the places below: `check` says where there is ground.
map:
  outline: [[-20, -20], [20, -20], [20, 20], [-20, 20]]
  obstacles:
    - [[-4, 5], [4, 5], [4, 7], [-4, 7]]

# Where players begin, as [x, y, z].
start: [0, 0, -5]

players:
  seats: 4
  health: 100
  weapons: # They start with the first in hand.
    rifle: { damage: 20, interval: 0.25 }
    shotgun: { damage: 8, interval: 0.8, range: 12, pellets: 8, spread: 7, magazine: 6 }
  downed: { bleed_out: 30, revive_time: 3 } # A teammate can revive one who falls.

# Waves name a point, or a group to take its points in turn.
spawn_points:
  West: { position: [-16, 0, 14], group: Gates }
  East: { position: [16, 0, 14], group: Gates }
  Field: { position: [0, 0, 14], size_x: 12, size_z: 6 }

# Your own enemies, beside the built-in ones: `hordehost catalog --kind enemy`.
kinds:
  goblin: { health: 30, speed: 4, damage: 5, size: 0.8 }

# Each director is one spawner, and a room can have several. The other types need no list of
# waves: `hordehost catalog --kind director`.
directors:
  - type: waves
    name: Horde
    pattern: burrow # Or point, area, ring, offscreen, path, portal, sky, trickle, scripted.
    curve: steady # Or steep, stepped, breather, flat.
    max_alive: 12
    points: [Gates]
    waves:
      - name: Scouts
        enemies:
          - { kind: goblin, count: 5 }
      - name: Warband
        delay: 4 # Seconds after the wave before is cleared.
        order: mixed # One of each entry in turn.
        enemies:
          - { kind: grunt, count: 6 }
          - { kind: spitter, count: 2, points: [Field] }

# Remove the `#` from any of these to try it.
# turrets: { Guard: { position: [0, 0, 0], range: 10 } }
# rounds: { min_players: 1, countdown: 3 } # Victory, defeat, and then the next round.
# control: anyone # Any player may start, stop and change the spawners.
