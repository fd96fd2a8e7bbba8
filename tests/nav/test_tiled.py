import gzip
import json

import numpy as np
import pytest

from hordehost_world.nav import MapError
from tests.nav.files import packed, read, tmj, tmj_layer, tmx, tmx_layer, write

WALLS = [[0, 2, 0, 0], [0, 2, 0, 0], [0, 2 | 1 << 31, 0, 1]]
LAYER = '<layer name="walls" width="4" height="3"><data {}>{}</data></layer>'


def free(mesh, x, z):
    return mesh.nearest((x, 0, z), 0.001) is not None


def objects(*things, name="things"):
    numbered = (f'<object id="1" {thing}' for thing in things)
    return f'<objectgroup name="{name}">{"".join(numbered)}</objectgroup>'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tmx", tmx(tmx_layer(WALLS) + "<imagelayer/>")),
        ("a.tmx", tmx(f'<group name="walls">{tmx_layer(WALLS, "inner")}</group>')),
        ("a.tmx", tmx(LAYER.format('encoding="base64"', packed(WALLS, bytes)))),
        (
            "a.tmx",
            tmx(LAYER.format('encoding="base64" compression="gzip"', packed(WALLS, gzip.compress))),
        ),
        ("a.tmx", tmx(LAYER.format("", "".join(f'<tile gid="{g}"/>' for g in np.ravel(WALLS))))),
        ("a.tmj", tmj(tmj_layer(WALLS), tilesets=[{"firstgid": 1, "source": "lost.tsx"}])),
        (
            "a.json",
            tmj(tmj_layer(WALLS, data=packed(WALLS), encoding="base64", compression="zlib")),
        ),
    ],
    ids=["csv", "group", "base64", "gzip", "xml", "json", "zlib"],
)
def test_every_spelling_of_a_layer_blocks_the_same_cells(tmp_path, name, text):
    assert read(tmp_path, name, text, blocking=["walls"]).mesh().island_areas == (5, 3)


def test_a_property_blocks_only_the_tiles_that_have_it(tmp_path):
    mesh = read(tmp_path, "a.tmx", tmx(tmx_layer(WALLS)), blocking_property="solid").mesh()

    assert mesh.island_areas == (6, 3)


@pytest.mark.parametrize(
    ("flips", "blocked"),
    [(0, (0.1, 0.4)), (4, (0.9, 0.4)), (2, (0.1, 0.6)), (1, (0.4, 0.1)), (5, (0.6, 0.1))],
)
def test_a_collision_shape_flips_with_its_tile(tmp_path, flips, blocked):
    text = tmx(tmx_layer([[2 | flips << 29]]), columns=1, rows=1)

    mesh = read(tmp_path, "a.tmx", text, tile_shapes=True).mesh()

    assert (mesh.area, free(mesh, *blocked)) == (pytest.approx(0.9), False)


@pytest.mark.parametrize(
    ("thing", "area", "blocked"),
    [
        ('x="10" y="10" width="20" height="5"/>', 1, (2.9, 1.4)),
        ('x="10" y="5" width="20" height="5" rotation="90"/>', 1, (0.6, 2.4)),
        ('x="10" y="10" width="20" height="10"><ellipse/></object>', 1.55, (2, 1.5)),
        ('x="10" y="10"><polygon points="0,0 20,0 0,10"/></object>', 1, (1.2, 1.8)),
        ('x="10" y="10"><polyline points="0,0 19,0"/></object>', 0.2, (2, 1)),
        ('gid="1" x="10" y="10" width="10" height="10"/>', 1, (1.5, 0.5)),
    ],
)
def test_an_object_blocks_where_it_is_drawn(tmp_path, thing, area, blocked):
    mesh = read(tmp_path, "a.tmx", tmx(objects(thing)), blocking=["things"]).mesh()

    assert (12 - mesh.area, mesh.islands) == (pytest.approx(area, abs=0.01), 1)
    assert not free(mesh, *blocked)


def test_walkable_objects_are_the_ground_and_named_ones_are_markers(tmp_path):
    things = objects(
        'type="nav" x="0" y="0" width="40" height="10"/>',
        'type="nav" x="20" y="5" width="10" height="25"/>',
        'name="gate" x="25" y="20"><point/></object>',
        'name="yard" x="0" y="0" width="10" height="10"/>',
    )
    text = tmx(tmx_layer(WALLS) + things)

    imported = read(tmp_path, "a.tmx", text, walkable=["nav"], blocking=["walls"])

    assert imported.mesh().island_areas == pytest.approx((4, 1))
    assert imported.markers == {"gate": (2.5, 0, 2), "yard": (0.5, 0, 0.5)}


def test_a_floor_with_hundreds_of_pillars_stays_in_one_piece(tmp_path):
    pillars = (
        f'x="{30 * x + 5}" y="{30 * y + 5}" width="10" height="10"/>' for x, y in np.ndindex(21, 21)
    )
    text = tmx(objects(*pillars) + objects('x="0" y="0" width="620" height="620"/>', name="nav"))

    mesh = read(tmp_path, "a.tmx", text, walkable=["nav"], blocking=["things"]).mesh()

    assert mesh.island_areas == pytest.approx((62 * 62 - 21 * 21,))


def test_a_map_with_too_many_named_objects_loads_with_a_warning(tmp_path):
    trees = objects(*['name="tree" x="5" y="5"/>'] * 2049)

    imported = read(tmp_path, "a.tmx", tmx(tmx_layer(WALLS) + trees), blocking=["walls"])

    assert (len(imported.markers), imported.notes) == (
        2048,
        ["only the first 2,048 markers are read"],
    )


def test_an_instance_overrules_its_template(tmp_path):
    write(tmp_path, "crate.tj", json.dumps({"object": {"type": "crate", "width": 5, "height": 5}}))
    crate = {"id": 1, "template": "crate.tj", "x": 10, "y": 10, "width": 20}
    text = tmj({"type": "objectgroup", "name": "things", "objects": [crate]})

    assert read(tmp_path, "a.tmj", text, blocking=["crate"]).mesh().area == pytest.approx(11)


def test_a_layers_offset_moves_its_walls(tmp_path):
    text = tmx(tmx_layer(WALLS, more='offsetx="5"'))

    assert read(tmp_path, "a.tmx", text, blocking=["walls"]).mesh().island_areas == (4.5, 4)


def test_an_infinite_map_is_walkable_where_it_has_tiles(tmp_path):
    chunk = {"x": -2, "y": -1, "width": 2, "height": 2}
    layers = (
        {"type": "tilelayer", "name": name, "chunks": [chunk | {"data": data}]}
        for name, data in [("grass", [1, 1, 1, 0]), ("walls", [0, 0, 2, 0])]
    )

    mesh = read(tmp_path, "a.tmj", tmj(*layers, infinite=True), blocking=["walls"]).mesh()

    assert (mesh.area, mesh.bounds) == (2, ((-2, 0, -1), (0, 0, 0)))


def test_an_isometric_map_is_read_as_it_is_drawn(tmp_path):
    gate = objects('name="gate" x="5" y="0"><point/></object>')
    text = tmx(tmx_layer(WALLS) + gate, more='orientation="isometric" tileheight="5"')

    imported = read(tmp_path, "a.tmx", text, blocking=["walls"], scale=1)

    assert imported.mesh().island_areas == (5 * 25, 3 * 25)
    assert imported.markers == {"gate": (20, 0, 2.5)}


@pytest.mark.parametrize("seed", range(5))
def test_free_cells_are_joined_by_their_sides_and_nothing_else(tmp_path, seed):
    blocked = np.random.default_rng(seed).random((37, 40)) < 0.1 * seed
    text = tmx(tmx_layer(blocked.astype(int).tolist()), columns=40, rows=37)

    mesh = read(tmp_path, "a.tmx", text, blocking=["walls"]).mesh()

    edges, walled = mesh.ground.edges, np.pad(blocked, 1, constant_values=True)
    sides = np.diff(walled, axis=0).sum() + np.diff(walled, axis=1).sum()
    assert mesh.area == pytest.approx((~blocked).sum())
    assert edges["width_m"][edges["beyond"] < 0].sum() == pytest.approx(sides)


ZLIB = 'encoding="base64" compression="zlib"'


@pytest.mark.parametrize(
    ("text", "blocking", "message"),
    [
        (tmx(tmx_layer(WALLS)), [], "say where the walls are.*its layers are walls"),
        (tmx(tmx_layer(WALLS)), ["wall"], "did you mean 'walls'"),
        (tmx(tmx_layer(WALLS))[:-20], ["walls"], "is damaged"),
        (tmx("", columns=10**5, rows=10**5), ["walls"], "may have 4,194,304 cells"),
        (tmx(LAYER.format(ZLIB, packed([0] * 10**5))), ["walls"], "is not 4 x 3 tiles"),
        (tmx("", more='orientation="hexagonal" tileheight="9"'), ["walls"], "is hexagonal"),
        (tmx(tmx_layer([[1] * 4] * 3)), ["walls"], "no walkable ground"),
    ],
    ids=["unset", "misspelt", "truncated", "huge", "inflates", "hexagonal", "solid"],
)
def test_a_tiled_file_that_cannot_be_read_says_why(tmp_path, text, blocking, message):
    with pytest.raises(MapError, match=message):
        read(tmp_path, "a.tmx", text, blocking=blocking)


def old_tmx(tileset, body):
    return f"""<!DOCTYPE map SYSTEM "map.dtd">
    <map version="1.0" orientation="orthogonal" width="4" height="3" tilewidth="10" tileheight="10">
    <tileset firstgid="1">{tileset}</tileset>{body}</map>"""


SOLID = '<properties><property name="solid" value="true"/></properties>'
CELLS = '<layer name="a"><data encoding="csv">0,2,0,0,0,0,0,0,0,0,0,1</data></layer>'
OLD_JSON = {"firstgid": 1, "tiles": {"0": {"terrain": [0, 0, 0, 0]}}}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tmx", old_tmx(f'<image source="a.png"/><tile id="1">{SOLID}</tile>', CELLS)),
        ("a.tmx", old_tmx(f'<tile id="1">{SOLID}<image source="a.png"/></tile>', CELLS)),
        ("a.tmx", old_tmx(f'<tile id="1"><objectgroup>{SOLID}</objectgroup></tile>', CELLS)),
        (
            "a.tmx",
            old_tmx(
                f'<tile id="1">{SOLID}</tile><wangsets><wangset name="w"/></wangsets>',
                '<objectgroup><object gid="2" x="10" y="10"/></objectgroup>',
            ),
        ),
        (
            "a.json",
            tmj(
                tmj_layer([[0, 2, 0, 0], [0] * 4, [0, 0, 0, 1]]),
                tilesets=[OLD_JSON | {"tileproperties": {"1": {"solid": "true"}}}],
            ),
        ),
    ],
    ids=["no counts", "no image size", "on the shapes", "no id or size", "tileproperties"],
)
def test_a_map_from_an_old_tiled_is_read(tmp_path, name, text):
    mesh = read(tmp_path, name, text, blocking_property="solid").mesh()

    assert (mesh.area, free(mesh, 1.5, 0.5)) == (pytest.approx(11), False)


def with_props(folder, body, key="type"):
    """A map whose tile 6 is a solid rock. Two templates place it, one as a ghost."""
    write(folder, "props.tsx", f'<tileset><tile id="1" {key}="rock">{SOLID}</tile></tileset>')
    own = '<tileset firstgid="1" source="../props.tsx"/><object gid="2" width="10" height="10"/>'
    write(folder, "t/rock.tx", f"<template>{own}</template>")
    ghost = {"gid": 2, "type": "ghost", "properties": [{"name": "solid", "value": False}]}
    tileset = {"firstgid": 1, "source": "../props.tsx"}
    write(folder, "t/ghost.tj", json.dumps({"tileset": tileset, "object": ghost}))
    return tmx(f'<tileset firstgid="5" source="props.tsx"/>{body}')


HOLLOW = '<properties><property name="solid" type="bool" value="false"/></properties>'


@pytest.mark.parametrize("key", ["type", "class"])
@pytest.mark.parametrize("options", [{"blocking": ["rock"]}, {"blocking_property": "solid"}])
@pytest.mark.parametrize(
    ("body", "area"),
    [
        (objects('gid="6" x="10" y="10" width="10" height="10"/>'), 11),
        (objects('template="t/rock.tx" x="10" y="10"/>'), 11),
        (tmx_layer([[0, 6 | 1 << 31, 0, 0], [0] * 4, [5] * 4]), 11),
        (objects(f'gid="6" type="ghost" x="10" y="10">{HOLLOW}</object>'), 12),
        (objects('template="t/ghost.tj" x="10" y="10"/>'), 12),
        (objects(f'template="t/ghost.tj" type="rock" x="10" y="10">{SOLID}</object>'), 11),
    ],
    ids=["object", "template", "cell", "overruled", "by its template", "and back"],
)
def test_a_tiles_class_and_properties_hold_unless_overruled(tmp_path, body, area, options, key):
    mesh = read(tmp_path, "a.tmx", with_props(tmp_path, body, key), **options).mesh()

    assert (mesh.area, free(mesh, 1.5, 0.5)) == (pytest.approx(area), area == 12)


def test_cells_of_a_walkable_class_are_the_ground(tmp_path):
    text = with_props(tmp_path, tmx_layer([[6, 6, 5, 0]] * 3))

    assert read(tmp_path, "a.tmx", text, walkable=["rock"]).mesh().area == 6


def test_a_lost_tileset_is_reported_if_a_class_might_be_in_it(tmp_path):
    rock = objects('type="rock" width="10" height="10"/>')
    text = tmx(f'<tileset firstgid="5" source="lost.tsx"/>{rock}')

    assert "lost.tsx" in read(tmp_path, "a.tmx", text, blocking=["rock"]).notes[0]
    assert read(tmp_path, "a.tmx", text, blocking=["things"]).notes == []


@pytest.mark.parametrize(
    ("options", "wall"), [({"blocking_property": "solid"}, 1), ({"tile_shapes": True}, 0.1)]
)
def test_wall_layers_keep_a_roof_from_blocking(tmp_path, options, wall):
    roof = tmx_layer([[2] * 4] * 3, "roof") + objects('gid="2" x="20" y="20"/>', name="birds")
    text = tmx(f'<group name="low">{tmx_layer([[2, 0, 0, 0], [0] * 4, [0] * 4])}</group>{roof}')

    mesh = read(tmp_path, "a.tmx", text, wall_layers=["low"], **options).mesh()

    assert mesh.area == pytest.approx(12 - wall)
    with pytest.raises(MapError, match="did you mean 'low'"):
        read(tmp_path, "a.tmx", text, wall_layers=["lowe"], **options)
    with pytest.raises(MapError, match="goes with `blocking_property`"):
        read(tmp_path, "a.tmx", text, wall_layers=["low"], blocking=["walls"])
