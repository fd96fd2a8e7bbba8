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
  movement: { type: fly, height: 2 }
  about:
    label: Flyer
    family: flying
    description: Quick, two metres up, and not stopped by ledges or gaps.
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

chaser:
  health: 20
  speed: 4.4
  damage: 12
  size: 0.7
  attack: { sacrifice: true }
  about:
    label: Chaser
    family: suicide
    description: Makes straight for the nearest player, and dies of the hit.
    tags: [fast, fragile, suicide]
    genres: [survival, bullet_hell, horde_mode]

lancer:
  health: 40
  speed: 2.2
  damage: 0
  size: 0.8
  cost: 3
  reward: 3
  attack: none
  charge:
    { range: 10, windup: 1.2, rock: 0.6, warning: 0.3, speed: 19, damage: 25, cooldown: 0,
      sacrifice: true }
  about:
    label: Lancer
    family: suicide
    description: Drifts in, locks on, rocks, shows its line and charges. It dies of the hit.
    tags: [telegraph, charge, suicide, specialist]
    genres: [survival, bullet_hell, coop]

shooter:
  health: 60
  speed: 3
  damage: 0
  attack: none
  shot: { range: 14, windup: 0.8, cooldown: 1.7, damage: 8, knockback: 0 }
  about:
    label: Shooter
    family: ranged
    description: Takes aim from fourteen metres, along a line that a player can step off.
    tags: [ranged, telegraph, basic]
    genres: [wave_shooter, coop, arena]

shooter_elite:
  health: 160
  speed: 3.4
  damage: 0
  size: 1.1
  cost: 3
  reward: 3
  movement: { keep_away: 6 }
  attack: none
  shot: { range: 18, windup: 0.6, recovery: 0.3, cooldown: 1.2, damage: 14, knockback: 2 }
  about:
    label: Elite shooter
    family: ranged
    description: A shooter that aims sooner, hits harder and backs away.
    tags: [ranged, telegraph, elite, keeps-distance]
    genres: [wave_shooter, coop, arena]

keeper:
  health: 80
  speed: 2.8
  damage: 0
  cost: 2
  reward: 2
  movement: { keep_away: 7 }
  attack: none
  support: { range: 12, heal: 10, shield: 20 }
  about:
    label: Keeper
    family: support
    description: Hangs back, and heals and shields three allies every two seconds.
    tags: [support, keeps-distance, specialist]
    genres: [coop, wave_shooter, tower_defense]

bombardier:
  health: 180
  speed: 2
  damage: 0
  size: 1.4
  cost: 4
  reward: 4
  attack: none
  shell: { range: 22, windup: 1.5, damage: 30, damage_type: explosive }
  about:
    label: Bombardier
    family: ranged
    description: Lobs a shell at where a player stands. Its circle shows for a second and a half.
    tags: [ranged, telegraph, elite, area]
    genres: [coop, wave_shooter, boss]

splinterbeast:
  health: 120
  speed: 2.4
  damage: 16
  size: 1.4
  cost: 3
  reward: 2
  on_death: { split: splinter }
  about:
    label: Splinterbeast
    family: splitting
    description: A heavy walker that breaks into two splinters.
    tags: [splits, big]
    genres: [coop, horde_mode, tower_defense]

splinter:
  health: 20
  speed: 4.4
  damage: 5
  size: 0.6
  cost: 0.5
  reward: 0.5
  about:
    label: Splinter
    family: fast
    description: The small, quick child of a splinterbeast.
    tags: [fast, fragile, child]
    genres: [coop, horde_mode, tower_defense]

boss:
  health: 4000
  speed: 2.4
  damage: 25
  size: 2.4
  cost: 20
  reward: 50
  slam: { radius: 6, range: 5, windup: 1.4, recovery: 1, cooldown: 4, damage: 40, knockback: 15 }
  shell:
    { range: 25, min_range: 5, radius: 4, windup: 1.5, cooldown: 4, damage: 30,
      damage_type: explosive }
  charge:
    { range: 18, min_range: 6, windup: 1.2, recovery: 1.5, cooldown: 8, speed: 14, damage: 35,
      knockback: 15 }
  about:
    label: Boss
    family: boss
    description: Slams those who are near, and shells and charges those who are not.
    tags: [boss, telegraph, area, charge, big]
    genres: [boss, coop]

hunter:
  health: 40
  speed: 3.4
  damage: 10
  size: 0.8
  about:
    label: Hunter
    family: melee
    description: Runs down the nearest player and hits.
    tags: [basic, walker]
    genres: [arena, wave_shooter, survival]

swarm:
  health: 10
  speed: 4.6
  damage: 3
  size: 0.45
  cost: 0.6
  reward: 0.5
  attack: { interval: 0.6, knockback: 0 }
  about:
    label: Swarm
    family: fast
    description: Tiny, cheap and quick to bite. It dies of any shot.
    tags: [fast, fragile, swarm]
    genres: [arena, horde_mode, survival]

charger:
  health: 80
  speed: 2.4
  damage: 10
  size: 1.2
  cost: 2
  reward: 2
  charge: { range: 10, min_range: 3, windup: 0.9, recovery: 1, knockback: 12 }
  about:
    label: Charger
    family: heavy
    description: Shows a line, runs through everyone on it, and stands winded for a second.
    tags: [telegraph, charge]
    genres: [arena, wave_shooter, coop]

splitter:
  health: 80
  speed: 2.4
  damage: 12
  size: 1.2
  cost: 3
  reward: 2
  on_death: { split: swarm }
  about:
    label: Splitter
    family: splitting
    description: Walks up and hits, and leaves two of the swarm when it dies.
    tags: [splits]
    genres: [arena, wave_shooter, tower_defense]

orbiter:
  health: 40
  speed: 4
  damage: 6
  size: 0.7
  cost: 2
  reward: 2
  movement: { type: hover, height: 1, orbit: 6 }
  attack: { type: ranged, range: 8, interval: 1.5, damage_type: electric, knockback: 0 }
  about:
    label: Orbiter
    family: ranged
    description: Circles a player at six metres, and shoots as it goes.
    tags: [ranged, hover, orbit]
    genres: [arena, bullet_hell, wave_shooter]

mini_boss:
  health: 1000
  speed: 2.6
  damage: 20
  size: 1.8
  cost: 12
  reward: 20
  slam: { radius: 4.5, windup: 1.2, recovery: 0.8, damage: 30, knockback: 12 }
  charge: { range: 14, min_range: 5, recovery: 1.2, cooldown: 5, damage: 25, knockback: 12 }
  about:
    label: Mini-boss
    family: boss
    description: Slams those who are near, and charges those who are not.
    tags: [boss, telegraph, area, charge, big]
    genres: [boss, arena]

pouncer:
  health: 100
  speed: 4.6
  damage: 12
  size: 0.8
  cost: 4
  reward: 5
  attack: { interval: 0.6, knockback: 0 }
  charge:
    { telegraph: pounce, range: 9, min_range: 3, windup: 0.6, speed: 16, coast: 0.1,
      recovery: 0.2, damage: 25, knockback: 0 }
  about:
    label: Pouncer
    family: special
    description: Crouches, springs nine metres, and mauls whoever it lands on.
    tags: [special, telegraph, charge, fast]
    genres: [horde_mode, coop, survival]

bloater:
  health: 60
  speed: 2.2
  damage: 5
  size: 1.4
  cost: 4
  reward: 5
  attack: { sacrifice: true, damage_type: poison, knockback: 0 }
  on_death: { blast: { radius: 4, windup: 0.8, damage: 30, damage_type: poison, knockback: 10 } }
  about:
    label: Bloater
    family: special
    description: Bursts when it reaches a player or is shot, so it is best killed from afar.
    tags: [special, telegraph, area, suicide]
    genres: [horde_mode, coop, survival]

pinner:
  health: 100
  speed: 4.6
  damage: 6
  size: 0.8
  cost: 4
  reward: 5
  attack: { knockback: 0 }
  charge:
    { telegraph: pounce, range: 9, windup: 0.6, speed: 16, coast: 0.1, cooldown: 4, damage: 10,
      knockback: 0, grab: pin }
  about:
    label: Pinner
    family: special
    description: Springs nine metres, and pins a player down until a teammate helps.
    tags: [special, telegraph, charge, grab, fast]
    genres: [horde_mode, coop, survival]

puller:
  health: 80
  speed: 2.8
  damage: 0
  size: 0.8
  cost: 4
  reward: 5
  attack: none
  shot: { telegraph: tongue, range: 16, cooldown: 6, damage: 0, knockback: 0, grab: pull }
  about:
    label: Puller
    family: special
    description: Catches a player from sixteen metres, and drags them to itself.
    tags: [special, telegraph, ranged, grab]
    genres: [horde_mode, coop, survival]

carrier:
  health: 240
  speed: 2.6
  damage: 10
  size: 1.4
  cost: 5
  reward: 6
  charge:
    { range: 14, min_range: 3, cooldown: 8, damage: 10, knockback: 10,
      grab: { type: carry, speed: 8, break_damage: 80, break_shove: never } }
  about:
    label: Carrier
    family: special
    description: Charges, carries the first player ten metres away, and pounds them there.
    tags: [special, telegraph, charge, grab, big]
    genres: [horde_mode, coop, survival]
