about:
  description: Stage after stage in a ruined valley, each ended by a boss after 40 kills.
  genres: [roguelike, coop, boss]

map:
  outline:
    [[-70, -90], [40, -90], [90, -55], [90, 50], [55, 90], [-50, 90], [-90, 55], [-90, -60]]
  obstacles:
    # Four pillars round the altar.
    - [[-13, 21], [-10, 21], [-10, 24], [-13, 24]]
    - [[10, 21], [13, 21], [13, 24], [10, 24]]
    - [[-13, 46], [-10, 46], [-10, 49], [-13, 49]]
    - [[10, 46], [13, 46], [13, 49], [10, 49]]
    # Ruins.
    - [[-48, -8], [-28, -8], [-28, -5], [-45, -5], [-45, 12], [-48, 12]]
    - [[26, -14], [44, -14], [44, 6], [41, 6], [41, -11], [26, -11]]
    - [[-20, -42], [-6, -42], [-6, -34], [-20, -34]]
    - [[10, -56], [22, -56], [22, -38], [10, -38]]
    - [[-15, -12], [-10, -12], [-10, -9], [-15, -9]]
    - [[9, 2], [14, 2], [14, 5], [9, 5]]
    # Rocks.
    - [[-66, -52], [-50, -60], [-40, -46], [-52, -34]]
    - [[52, -50], [68, -42], [62, -26], [48, -32]]
    - [[42, 34], [58, 28], [66, 44], [50, 54]]
    - [[-62, 36], [-46, 30], [-36, 46], [-52, 56]]

start: [[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]]

# The elite's shot flies, so it can still be dodged once it is loosed.
kinds:
  shooter_elite: { shot: { speed: 30 } }

spawn_points:
  Altar: { position: [0, 0, 35], marker: portal }

directors:
  - type: credits
    name: Expedition
    population_limit: 16
    cards:
      shooter: { cost: 10, upgrades: [shooter_elite, bombardier], elite_chance: 0.25 }
      shooter_elite: { cost: 30, weight: 0.25, elite: true, family: shooter }
      keeper: { cost: 20, weight: 0.25 }
      lancer: { cost: 15, weight: 0.4 }
      bombardier: { cost: 40, weight: 0.15, elite: true }
      splinterbeast: { cost: 20, weight: 0.4 }
    exploration:
      income: 4.5
      ceiling: 100
      initial: 5
      interval: 6
      modes: { single: 1, template: 0, procedural: 0 }
      drop_chance: 0.2
    boss:
      kills: 40
      point: Altar
      reinforcements:
        income: 3
        ceiling: 60
        initial: 0
        interval: 8
        limit: 12
        modes: { single: 1, template: 1, procedural: 1 }
        templates:
          Firing line: [shooter_elite, shooter, shooter]
          Escort: [shooter, shooter, keeper]
          Vanguard: [lancer, lancer, splinterbeast]
        exclusions: [[bombardier, lancer]]
        affinities:
          - { given: shooter, then: keeper, times: 2 }
