# Labels for the catalog. Kinds, directors and scenarios carry their own, as `about`.
pattern:
  point:
    label: Spawn point
    family: placed
    description: Exactly on a spawn point, taken in turn or at random.
    tags: [classic, predictable, doors]
    genres: [wave_shooter, arena, tower_defense, horde_mode, coop]
  area:
    label: Random in area
    family: placed
    description: Anywhere in a spawn point's box.
    tags: [scattered, organic]
    genres: [horde_mode, survival, arena, roguelike]
  ring:
    label: Ring around player
    family: around_player
    description: On a circle round a player, from every side.
    tags: [surrounded, pressure, vampire-survivors]
    genres: [horde_mode, survival, bullet_hell, roguelike]
  offscreen:
    label: Just off screen
    family: around_player
    description: Out of sight of all players, from where they walk in.
    tags: [endless, seamless, never-seen-appearing]
    genres: [horde_mode, survival, bullet_hell, roguelike]
  path:
    label: Along a path
    family: route
    description: Marching a curve through a group of points, to escape at its end.
    tags: [lanes, conveyor, marching, curved]
    genres: [tower_defense, platformer, arena]
  portal:
    label: Out of a portal
    family: entrance
    description: Growing slowly on a spawn point.
    tags: [magic, rift, gate]
    genres: [arena, wave_shooter, boss, roguelike]
  sky:
    label: Drop from the sky
    family: entrance
    description: Falling onto a shadow that warns of it.
    tags: [drop-pod, airborne, telegraphed]
    genres: [arena, wave_shooter, survival, coop]
  burrow:
    label: Burrow up from the ground
    family: entrance
    description: Rising through a mound that warns of it.
    tags: [zombies, underground, creepy]
    genres: [horde_mode, survival, arena, tower_defense]
  trickle:
    label: Endless trickle
    family: timing
    description: At a rate instead of in waves, and harder as it goes on.
    tags: [endless, steady-stream, no-waves]
    genres: [survival, horde_mode, tower_defense]
  scripted:
    label: Scripted wave table
    family: timing
    description: At the times and points in each wave's script.
    tags: [authored, exact, set-piece]
    genres: [wave_shooter, tower_defense, boss, arena]

effect:
  smoke:
    label: Puff of smoke
    family: classic
    description: Smoke, and a body that pops into shape.
    tags: [cartoon, ninja, poof]
    genres: [arena, wave_shooter, platformer, coop]
  portal:
    label: Portal swirl
    family: magic
    description: A spinning purple ring with sparks.
    tags: [magic, purple, swirl]
    genres: [arena, roguelike, boss]
  beam:
    label: Sci-fi beam-in
    family: scifi
    description: A crackling column of cyan light.
    tags: [teleport, cyan, energy]
    genres: [wave_shooter, arena, bullet_hell]
  dirt:
    label: Dirt burst
    family: ground
    description: Flying earth and dust.
    tags: [earth, rubble, zombies]
    genres: [horde_mode, survival, tower_defense]
  impact:
    label: Landing impact
    family: impact
    description: A shockwave that shakes nearby cameras.
    tags: [heavy, shockwave, shake]
    genres: [arena, survival, boss, coop]
  sparkle:
    label: Sparkle pop
    family: magic
    description: A bright shower of sparkles.
    tags: [cute, friendly, light]
    genres: [platformer, arena, coop]
  none:
    label: No effect
    family: none
    description: Nothing, which suits the largest hordes.
    tags: [quiet, performance]
    genres: [tower_defense, survival, bullet_hell]

curve:
  steady:
    label: Steady
    family: linear
    description: Each wave adds 15% enemies, 12% health and 6% pace.
    tags: [gentle, fair, predictable]
    genres: [wave_shooter, tower_defense, coop, arena]
  steep:
    label: Steep
    family: exponential
    description: Each wave multiplies enemies by 1.32 and health by 1.28.
    tags: [brutal, runaway, short-runs]
    genres: [horde_mode, survival, roguelike, bullet_hell]
  stepped:
    label: Stepped plateaus
    family: stepped
    description: Level for three waves, and then 60% more enemies.
    tags: [tiers, chapters, learnable]
    genres: [tower_defense, arena, wave_shooter]
  breather:
    label: With breather waves
    family: rhythm
    description: Each wave adds 20% enemies, but every fourth is a rest.
    tags: [pacing, rest, intense]
    genres: [coop, horde_mode, wave_shooter, survival]
  flat:
    label: Flat
    family: flat
    description: No change to what the table says.
    tags: [exact, tuning, tests]
    genres: [tower_defense, boss, arena]

look:
  toy:
    label: Toy
    description: Colourful plastic.
    tags: [bright, plastic, friendly]
    genres: [platformer, arena, coop, tower_defense]
  neon:
    label: Neon
    description: Dark, with edges that glow.
    tags: [glowing, dark, synthwave]
    genres: [wave_shooter, bullet_hell, arena, survival]
