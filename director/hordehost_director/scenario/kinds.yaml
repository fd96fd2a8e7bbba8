# The kinds that every scenario has. A scenario's own `kinds` are written in the same way.
grunt:
  health: 40
  speed: 2.6
  damage: 10
  size: 0.9
  about:
    label: Grunt
    family: melee
    description: Walks up to the nearest player and hits.
    tags: [basic, walker]
    genres: [wave_shooter, horde_mode, arena, tower_defense]

runner:
  health: 20
  speed: 5.2
  damage: 6
  size: 0.6
  about:
    label: Runner
    family: fast
    description: Twice a grunt's speed and half its health.
    tags: [fast, fragile, swarm]
    genres: [horde_mode, survival, arena]

brute:
  health: 200
  speed: 1.5
  damage: 25
  size: 1.6
  about:
    label: Brute
    family: heavy
    description: Slow, with the health of five grunts and a hard blow.
    tags: [tank, slow, big]
    genres: [arena, tower_defense, boss, coop]

flyer:
  health: 30
  speed: 3.6
  damage: 8
  size: 0.7
  movement: { type: hover, height: 2 }
  about:
    label: Flyer
    family: flying
    description: Quick, and drawn two metres above the ground.
    tags: [hover, airborne, drone]
    genres: [wave_shooter, bullet_hell, arena, survival]

spitter:
  health: 35
  speed: 2.2
  damage: 7
  size: 0.85
  attack: { type: ranged, range: 8, interval: 2, damage_type: poison, knockback: 0 }
  about:
    label: Spitter
    family: ranged
    description: Spits poison from eight metres, every two seconds.
    tags: [ranged, keeps-distance]
    genres: [wave_shooter, arena, survival]
