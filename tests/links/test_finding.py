"""Which links `auto_links` finds."""

import json
import math
from itertools import combinations, pairwise

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from hordehost_protocol import encoding
from hordehost_protocol.errors import UserError
from hordehost_tools.cli import app
from hordehost_world.nav import NavMesh, auto_links, load_triangles
from hordehost_world.nav.solid import build_solid, hits_solid
from tests.links.blocks import HOUSE, STREET, build, inside, kinds_of, level, random_blocks
from tests.match.game import ISLANDS, compile_scenario
from tests.nav.files import obj, write
from tests.nav.maps import floor, real_map

NEAR_BANK = (0, 0, 6, 6, -1, 0)


def test_a_house_gets_climbs_and_drops_all_round(tmp_path):
    mesh = build(level(tmp_path, STREET, HOUSE))

    for kind, rise_m, two_way in ("climb", 4, True), ("drop", -4, False):
        links = [link for link in mesh.links if link.kind == kind]
        assert {(k.end[1] - k.start[1], k.two_way) for k in links} == {(rise_m, two_way)}
        assert len(links) == 2 * (10 + 7)
        assert len({link.ledge for link in links}) == 4
    assert len(mesh.ground.hops) == 2 * len(mesh.links) == 2 * 68


@pytest.mark.parametrize(
    ("limits", "kinds"),
    [
        ({"climb": 4, "drop": 4}, {"climb", "drop"}),
        ({"climb": 3.9}, {"drop"}),
        ({"drop": 3.9}, {"climb"}),
        ({"climb": 0, "drop": 0}, set()),
        (False, set()),
    ],
)
def test_heights_are_limited(tmp_path, limits, kinds):
    assert kinds_of(build(level(tmp_path, STREET, HOUSE, auto_links=limits))) == kinds


@pytest.mark.parametrize(
    ("gap_m", "y", "limits", "kinds"),
    [
        (4, 0, {}, {"jump"}),
        (4.25, 0, {}, set()),
        (4.25, 0, {"jump": 6}, {"jump"}),
        (2, 0, {"jump": 0}, set()),
        (4, -1, {}, {"jump", "drop"}),
        (4, -2, {}, {"drop"}),
        (4, -2, {"jump_height": 2}, {"jump", "drop"}),
    ],
)
def test_gaps_are_limited(tmp_path, gap_m, y, limits, kinds):
    far_bank = (5 + gap_m, 0, 16, 6, -9, y)

    assert kinds_of(build(level(tmp_path, NEAR_BANK, far_bank, auto_links=limits))) == kinds


def test_spacing_holds_however_finely_an_edge_is_cut_and_from_whichever_side(tmp_path):
    strips = [floor(0, n / 4, 4, (n + 1) / 4) for n in range(80)]
    file = write(tmp_path, "a.obj", obj(*strips, floor(6, -1, 9, 21)))

    mesh = build({"file": str(file), "holes": "pits", "auto_links": {"spacing": 2}})

    places = sorted(link.start[2] for link in mesh.links)
    assert len(places) == 10
    assert np.diff(places) == pytest.approx(2)


@pytest.mark.parametrize(
    ("prop", "limits", "is_linked"),
    [
        ((7, -1, 7.1, 7, -1, 3), {}, False),
        ((7, -1, 7.1, 7, -1, 3), {"vault": 3}, True),
        ((7, -1, 7.1, 7, -1, 1), {}, True),
        ((7, -1, 7.1, 7, 1.5, 1.52), {}, False),
        ((6, -1, 8, 7, 1.6, 3), {}, False),
        ((6, -1, 8, 7, 1.6, 3), {"headroom": 1}, True),
    ],
    ids=["wall", "wall to vault", "low wall", "wire", "low ceiling", "crawlers"],
)
def test_what_stands_in_a_gap_bars_it_unless_a_body_gets_past(tmp_path, prop, limits, is_linked):
    banks = NEAR_BANK, (8, 0, 14, 6, -1, 0)

    assert bool(build(level(tmp_path, *banks, props=[prop], auto_links=limits)).links) == is_linked


@pytest.mark.parametrize(("height_m", "kinds"), [(1.9, {"climb", "drop"}), (4, {"drop"})])
def test_a_deck_with_no_wall_is_climbed_only_if_it_is_within_reach(tmp_path, height_m, kinds):
    deck = (-3, -3, 3, 3, height_m - 0.05, height_m)

    assert kinds_of(build(level(tmp_path, STREET, deck))) == kinds


def test_a_wall_across_an_alley_is_out_of_a_climbers_reach(tmp_path):
    assert kinds_of(build(level(tmp_path, NEAR_BANK, (8, 0, 14, 6, -1, 4)))) == {"drop"}


@pytest.mark.parametrize("is_solid", [True, False], ids=["with collision", "navmesh alone"])
def test_no_link_goes_through_a_floor(tmp_path, is_solid):
    top, middle = (-2, -2, 2, 2, 5.9, 6), (-6, -6, 6, 6, 2.9, 3)
    settings = level(tmp_path, STREET, middle, top)

    mesh = build(settings if is_solid else settings | {"collision": None})

    assert {(k.start[1], k.end[1]) for k in mesh.links if k.kind == "drop"} == {(6, 3), (3, 0)}


@pytest.mark.parametrize(("holes", "kinds"), [("walls", set()), ("pits", {"jump"})])
def test_with_no_collision_mesh_a_hole_is_a_wall_unless_holes_are_pits(holes, kinds):
    assert kinds_of(build(ISLANDS | {"holes": holes, "auto_links": {"spacing": 20}})) == kinds


def test_a_link_must_shorten_the_way(tmp_path):
    sandbags, crate = (-10, 0, 10, 0.5, 0, 1), (0, 9, 1, 10, 0, 1)

    mesh = build(level(tmp_path, STREET, props=[sandbags, crate]))

    assert all(abs(link.start[2]) < 2 for link in mesh.links)
    assert 6 < max(abs(link.start[0]) for link in mesh.links) < 9
    for link in mesh.links:
        walk = mesh.path(mesh.nearest(link.start), mesh.nearest(link.end), links=False)
        path = pairwise([link.start, *link.via, link.end])
        assert walk.length > sum(math.dist(*leg) for leg in path) + 2.99


@pytest.mark.parametrize("seed", range(6))
def test_a_body_fits_all_along_every_link(tmp_path, seed):
    floors, props = random_blocks(seed)

    mesh = build(level(tmp_path, *floors, props=props))

    assert len(mesh.ground.hops) == 2 * len(mesh.links) > 40
    for link in mesh.links:
        legs = pairwise([link.start, *link.via, link.end])
        feet = np.concatenate([np.linspace(*leg, 40) for leg in legs])
        body = feet[:, None] + np.outer(np.arange(0.15, 1.8, 0.05), [0, 1, 0])
        assert not inside(body, floors + props, 0.005).any()
    for a, b in combinations(mesh.links, 2):
        assert a.kind != b.kind or max(map(math.dist, a[:2], b[:2])) > 1


def test_the_links_are_in_the_stored_mesh_after_the_authored_ones(tmp_path):
    ladder = {"start": [0, 0, -7], "end": [0, 4, -5], "kind": "ladder"}
    settings = level(tmp_path, STREET, HOUSE, links=[ladder])
    mesh = build(settings)

    copy = NavMesh.from_bytes(mesh.to_bytes())

    assert (copy.links, copy.hash) == (mesh.links, build(settings).hash)
    assert copy.ground.hops.tobytes() == mesh.ground.hops.tobytes()
    authored, found, *_ = encoding.unpack(mesh.to_bytes())["links"]
    assert [*authored] == ["start", "end", "two_way", "kind", "radius"]
    assert [*found] == [*authored, "via", "ledge"]


def test_the_walls_of_a_real_level_stop_the_jumps_that_its_navmesh_would_allow():
    navmesh, model = real_map("gltf/dive_level.nav.glb"), real_map("gltf/dive_level.glb")
    settings = {"file": str(navmesh), "holes": "pits", "auto_links": {"jump": 10, "spacing": 3}}
    solid = build_solid(load_triangles(model))

    links = build(settings).links

    assert len(links) > 5
    for link in links:
        eye = np.add(link.start, (0, 1.5, 0))
        assert hits_solid(solid, tuple(eye), tuple(np.subtract(link.end, link.start)))
    assert build(settings | {"collision": str(model)}).links == ()


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"map": ISLANDS | {"auto_links": {"spacing": 0}}}, r"map.auto_links.spacing: .*0\.5"),
        ({"map": ISLANDS | {"auto_links": {"climbs": 3}}}, r"map.auto_links.climbs: .*climb"),
        ({"map": ISLANDS | {"auto_links": "all"}}, r"map.auto_links: "),
        ({"kinds": {"grunt": {"movement": {"links": ["rope"]}}}}, r"movement.links.*ladder"),
    ],
)
def test_a_wrong_field_is_named(scenario, message):
    with pytest.raises(UserError, match=message):
        compile_scenario(**scenario)


@pytest.mark.parametrize("most", [10, 60])
def test_too_many_links_are_refused_with_a_remedy(tmp_path, monkeypatch, most):
    monkeypatch.setattr(auto_links, "LINKS_MAX", most)

    with pytest.raises(UserError, match=r"raise `auto_links\.spacing`"):
        build(level(tmp_path, STREET, HOUSE))


def test_nav_info_counts_the_links_and_nav_draw_shows_each_kind(tmp_path, monkeypatch):
    level(tmp_path, STREET, HOUSE)
    monkeypatch.chdir(tmp_path)

    def nav(command):
        line = f"nav {command} navmesh.obj --collision solid.obj --auto-links"
        return CliRunner().invoke(app, line, catch_exceptions=False).stdout

    assert "links     68 (drop 34, climb 34)" in nav("info")
    assert json.loads(nav("info --json"))["link_counts"] == {"drop": 34, "climb": 34}
    nav("draw --size 900 --out a.png")
    pixels = np.array(Image.open("a.png"), int)[100:-100]
    for colour in (0x4D, 0xE1, 0xFF), (0xFF, 0x7A, 0xF0):
        assert (np.abs(pixels - colour).max(axis=2) < 20).sum() > 200
