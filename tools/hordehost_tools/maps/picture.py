"""A map from above, as in the viewer: x to the right, and z up."""

import colorsys
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hordehost_protocol.errors import UserError, file_errors
from hordehost_tools.maps.inspection import Inspection

_SUPERSAMPLING = 2
_MARGIN_PX = 56
_LABELS_MAX = 200
_PAPER, _INK = "#14171c", "#f2f4f8"
_START, _POINT, _FAULT = "#5cff9d", "#ff9f40", "#ff4d5e"
_LINKS = {"jump": "#ffe14d", "drop": "#4de1ff", "ladder": "#c9a27a", "climb": "#ff7af0"}
_DARK, _LIT = "#8a4dff", "#fff3b0"

Pixel = tuple[float, float]


class Canvas:
    """Takes places in metres and sizes in pixels of the finished picture."""

    def __init__(self, found: Inspection, size_px: int) -> None:
        ends = [end for link in found.mesh.links for end in link[:2]]
        everything = np.array([*found.mesh.bounds, *found.points.values(), *found.starts, *ends])
        self.left, self.top = everything[:, 0].min(), everything[:, 2].max()
        extent = np.ptp(everything, axis=0)[::2]
        self.px_per_m = (size_px - 2 * _MARGIN_PX) / extent.max()
        size = np.maximum(extent * self.px_per_m + 2 * _MARGIN_PX, [min(size_px, 720), 0])
        width, self.height_px = (round(side) for side in size)
        self.image = Image.new("RGB", (_fine(width), _fine(self.height_px)), _PAPER)
        self.pen = ImageDraw.Draw(self.image)
        self._font = ImageFont.load_default(_fine(13))

    def at(self, x: Any, z: Any) -> Pixel:
        """Of one place, or of arrays of them."""
        scale = self.px_per_m
        return (x - self.left) * scale + _MARGIN_PX, (self.top - z) * scale + _MARGIN_PX

    def line(self, pixels: Sequence[Pixel], colour: str, width_px: float) -> None:
        self.pen.line([(_fine(x), _fine(y)) for x, y in pixels], colour, _fine(width_px))

    def dot(self, at: Pixel, colour: str, radius_px: float) -> None:
        self.pen.circle((_fine(at[0]), _fine(at[1])), _fine(radius_px), colour, _PAPER, _fine(1))

    def text(self, at: Pixel, text: str, colour: str = _INK, anchor: str = "lm") -> None:
        where, line = (_fine(at[0]), _fine(at[1])), " ".join(text.split())
        self.pen.text(where, line, colour, self._font, anchor, stroke_width=3, stroke_fill=_PAPER)


def _fine(pixels: float) -> int:
    return round(pixels * _SUPERSAMPLING)


def _ground(canvas: Canvas, found: Inspection) -> None:
    """A hue for each island, lighter where it is higher. Upper floors cover lower ones."""
    polys, edges = found.mesh.ground.polys, found.mesh.ground.edges
    (_, bottom, _), (_, top, _) = found.mesh.bounds
    corners = (np.column_stack(canvas.at(edges["x0"], edges["z0"])) * _SUPERSAMPLING).tolist()
    walls = (edges["beyond"] < 0).tolist()
    rows = polys[["first", "end", "island", "y"]][np.argsort(polys["y"], kind="stable")]
    for first, end, island, y in rows.tolist():
        light = 0.3 + 0.3 * (y - bottom) / max(top - bottom, 4.0)
        fill, mesh_line = (_shade(island, light + extra) for extra in (0.0, 0.07))
        ring = [tuple(corner) for corner in corners[first:end]]
        canvas.pen.polygon(ring, fill, mesh_line)
        for place, is_wall in enumerate(walls[first:end]):
            if is_wall:
                canvas.pen.line([ring[place], ring[(place + 1) % len(ring)]], _INK, _fine(1))


def _shade(island: int, light: float) -> tuple[int, ...]:
    # Steps of the golden ratio keep the hues of the largest islands far apart.
    channels = colorsys.hls_to_rgb((0.58 + island * 0.618) % 1.0, light, 0.45)
    return tuple(round(255 * channel) for channel in channels)


def _zones(canvas: Canvas, found: Inspection) -> None:
    """Spokes and hubs as they start, as a tint through which the ground still shows."""
    if not found.zones:
        return
    tint = canvas.image.copy()
    pen, scale = ImageDraw.Draw(tint), canvas.px_per_m
    for zones in found.zones:
        middles = {hub: [*map(_fine, canvas.at(*found.points[hub][::2]))] for hub in zones.hubs}
        for a, b in zones.spokes:
            colour = _LIT if zones.hubs[a].lit and zones.hubs[b].lit else _DARK
            pen.line([*middles[a], *middles[b]], colour, _fine(zones.spoke_width * scale))
        for name, hub in zones.hubs.items():
            colour = _LIT if hub.lit else _DARK
            pen.circle(middles[name], _fine(hub.radius * scale), colour, _INK, _fine(1))
    canvas.image.paste(Image.blend(canvas.image, tint, 0.55))
    for place, (name, colour) in enumerate([("dark zone", _DARK), ("lit zone", _LIT)]):
        canvas.dot((_MARGIN_PX + 5 + 100 * place, 36), colour, 5)
        canvas.text((_MARGIN_PX + 15 + 100 * place, 36), name)


def _island_numbers(canvas: Canvas, found: Inspection) -> None:
    mesh = found.mesh
    for island, area in enumerate(mesh.island_areas[:12] if mesh.islands > 1 else ()):
        if area * canvas.px_per_m**2 > 400:
            spot = mesh.point_on(island, 0.5, 0.0, 0.0)
            canvas.text(canvas.at(spot.x, spot.z), str(island), anchor="mm")


def _links(canvas: Canvas, found: Inspection) -> None:
    loose = set(found.loose_links)
    for number, link in enumerate(found.mesh.links):
        start, end = canvas.at(*link.start[::2]), canvas.at(*link.end[::2])
        colour = _FAULT if number in loose else _LINKS[link.kind]
        width_px, head_px = (1, min(5, math.dist(start, end) / 3)) if link.ledge else (2, 9)
        if link.ledge:
            start, end = _set_aside(start, end, link.kind)
        canvas.line([start, end], colour, width_px)
        for tail, (x, y) in [(start, end), (end, start)][: 1 + link.two_way]:
            back = math.atan2(tail[1] - y, tail[0] - x)
            barbs = (back - 0.5, back + 0.5)
            a, b = ((x + head_px * math.cos(t), y + head_px * math.sin(t)) for t in barbs)
            canvas.line([a, (x, y), b], colour, width_px)
        if len(found.mesh.links) <= _LABELS_MAX and not link.ledge:
            canvas.text(((start[0] + end[0]) / 2 + 6, (start[1] + end[1]) / 2), link.kind, colour)


def _set_aside(start: Pixel, end: Pixel, kind: str) -> tuple[Pixel, Pixel]:
    """A drop and a climb that are found together would hide each other. They run opposite ways."""
    share = 0.0 if kind == "jump" else 2.5 / max(math.dist(start, end), 1e-9)
    dx, dy = share * (end[1] - start[1]), share * (start[0] - end[0])
    return (start[0] + dx, start[1] + dy), (end[0] + dx, end[1] + dy)


def _places(canvas: Canvas, found: Inspection) -> None:
    for name, point in found.points.items():
        x, y = canvas.at(*point[::2])
        colour = _FAULT if name in found.faults else _POINT
        canvas.dot((x, y), colour, 5)
        if len(found.points) <= _LABELS_MAX or name in found.faults:
            canvas.text((x, y - 8), name, colour, "ms")
    for start in found.starts:
        canvas.dot(canvas.at(*start[::2]), _START, 6)


def _legend(canvas: Canvas, found: Inspection) -> None:
    bar_m = 10.0 ** math.floor(math.log10(200 / canvas.px_per_m))
    x, y = _MARGIN_PX + bar_m * canvas.px_per_m, canvas.height_px - _MARGIN_PX / 2
    canvas.line([(_MARGIN_PX, y), (x, y)], _INK, 2)
    canvas.text((x + 8, y), f"{bar_m:g} m")
    links = ((kind, _LINKS[kind]) for kind in found.link_counts)
    x += 60
    for name, colour in ("start", _START), ("spawn point", _POINT), *links, ("unusable", _FAULT):
        canvas.dot((x, y), colour, 5)
        canvas.text((x + 10, y), name)
        x += 24 + 6.5 * len(name)
    left, top = canvas.left, canvas.top
    title = f"islands: {found.mesh.islands:,}; top left is x {left:.1f}, z {top:.1f}; z runs up"
    canvas.text((_MARGIN_PX, 16), title)


def draw(found: Inspection, path: Path, size_px: int) -> None:
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp"):
        raise UserError(f"{path}: end the picture's name in .png, .jpg or .webp")
    canvas = Canvas(found, size_px)
    for layer in (_ground, _zones, _island_numbers, _links, _places, _legend):  # Bottom first.
        layer(canvas, found)
    with file_errors(path):
        canvas.image.reduce(_SUPERSAMPLING).save(path)
