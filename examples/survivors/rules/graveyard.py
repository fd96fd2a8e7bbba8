"""The map of one run: a clearing among plots of graves, crypts and pines."""

from hordehost_director.rules import Layout, Vec

from .state import rules

PLOT_M = 16
PLOTS = {"graves": 5, "grove": 3, "crypt": 2, "tower": 1, "lawn": 2}
"""How likely each is. None reaches the edge of its plot, so there are always lanes between."""


@rules.map_generator
def graveyard(layout: Layout, plots_each_way: int = 3) -> None:
    middle, side_m = Vec(0, 0, 0), (2 * plots_each_way + 1.5) * PLOT_M
    layout.outline(layout.rectangle(middle, side_m, side_m))
    for seat in range(4):
        layout.start(middle.toward(90 * seat, 2))
    for column in range(-plots_each_way, plots_each_way + 1):
        for row in range(-plots_each_way, plots_each_way + 1):
            if column or row:
                fill_plot(layout, Vec(column * PLOT_M, 0, row * PLOT_M))


def fill_plot(layout: Layout, middle: Vec) -> None:
    dice = layout.random
    yaw = dice.choice([0, 90]) + dice.uniform(-8, 8)
    match dice.weighted(PLOTS):
        case "graves":
            for ahead in (-2.5, 2.5):
                for aside in (-3.5, 0, 3.5):
                    if dice.chance(0.8):
                        at = middle.toward(yaw, ahead).toward(yaw + 90, aside)
                        layout.obstacle(layout.rectangle(at, 0.9, 1.9, yaw), look="grave")
        case "grove":
            for turn in (0, 120, 240):
                at = middle.toward(yaw + turn, dice.uniform(3, 5))
                layout.obstacle(layout.circle(at, dice.uniform(0.7, 1.3), sides=7), look="pine")
        case "crypt":
            layout.obstacle(layout.rectangle(middle, 4.5, 7, yaw), look="crypt")
        case "tower":
            layout.obstacle(layout.circle(middle, dice.uniform(2.5, 3.5), sides=10), look="tower")
