"""The report's pictures, as SVG. Colours come from classes in the style sheet."""

import base64
import io
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from hordehost_tools.balance.markup import Html, clock, tag
from hordehost_tools.balance.tables import Row
from hordehost_world.nav import NavMesh

_BAR_PX = 160
ROW_PX = 1080
"""The width that a row of charts shares."""
_HIGH_PX, _LEFT_PX, _TOP_PX, _RIGHT_PX, _BOTTOM_PX = 210, 40, 10, 16, 24
_POINTS_MAX = 50
_MAP_PX, _MAP_CELLS = 720, 48
_TIME_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800)


def span(low: float, value: float, high: float, classes: str) -> Html:
    """A dot within its interval. All three are shares of the width."""
    x0, x, x1 = (6.0 + share * (_BAR_PX - 12) for share in (low, value, high))
    return tag(
        f"svg.span.{classes}",
        tag("line.track", x1=6, x2=_BAR_PX - 6, y1=8, y2=8),
        tag("line.reach", x1=x0, x2=x1, y1=8, y2=8),
        tag("circle", cx=x, cy=8, r=4.5),
        viewBox=f"0 0 {_BAR_PX} 16",
        aria_hidden="true",
    )


def bar(share: float, classes: str) -> Html:
    fill = tag("rect", y=3, width=min(1.0, share) * _BAR_PX, height=10, rx=2)
    return tag(f"svg.bar.{classes}", fill, viewBox=f"0 0 {_BAR_PX} 16", aria_hidden="true")


class Axes(NamedTuple):
    end_s: float
    top: float
    label: Callable[[float], str]
    wide_px: int

    def at(self, t: float, value: float) -> tuple[float, float]:
        x = _LEFT_PX + t / self.end_s * (self.wide_px - _LEFT_PX - _RIGHT_PX)
        return x, _TOP_PX + (1 - value / self.top) * (_HIGH_PX - _TOP_PX - _BOTTOM_PX)

    def points(self, rows: Sequence[Row], column: str) -> list[str]:
        return ["{:.1f},{:.1f}".format(*self.at(row["t"], row[column])) for row in rows]

    def grid(self) -> Iterator[Html]:
        for value in (self.top * quarter / 4 for quarter in range(5)):
            (x0, y), (x1, _) = self.at(0, value), self.at(self.end_s, value)
            yield tag("line.grid", x1=x0, x2=x1, y1=y, y2=y)
            yield tag("text", self.label(value), x=x0 - 6, y=y + 4, text_anchor="end")
        hours_s = 3600 * math.ceil(self.end_s / 6 / 3600)
        step_s = next((step for step in _TIME_STEPS_S if self.end_s <= 6 * step), hours_s)
        for t in range(0, int(self.end_s) + 1, step_s):
            yield tag("text", clock(t), x=self.at(t, 0)[0], y=_HIGH_PX - 6, text_anchor="middle")


def smoothed(rows: Sequence[Row], end_s: float) -> list[Row]:
    """Neighbours are averaged, since a line with more points would show only noise."""
    run = math.ceil(end_s / rows[0]["t"] / _POINTS_MAX)
    columns = [name for name, value in rows[0].items() if not isinstance(value, str)]
    runs = (rows[start : start + run] for start in range(0, len(rows), run))
    return [{name: fmean(row[name] for row in each) for name in columns} for each in runs]


def round_top(peak: float) -> float:
    """An axis's end, at or above `peak`, whose quarters are round numbers."""
    unit = 10.0 ** math.floor(math.log10(max(peak, 1.0) / 4))
    tops = (4 * step * unit for step in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10))
    return next(top for top in tops if top >= peak)


def lines(axes: Axes, column: str, series: dict[str, list[Row]], label: str, banded: bool) -> Html:
    """`series` is by classes. A band runs from the 10th to the 90th percentile."""
    bands, means = [], []
    for classes, rows in series.items():
        mean, low, high = (axes.points(rows, column + end) for end in ("", "_p10", "_p90"))
        means.append(tag(f"polyline.{classes}", points=" ".join(mean)))
        if banded:
            bands.append(tag(f"polygon.band.{classes}", points=" ".join(low + high[::-1])))
    box = f"0 0 {axes.wide_px} {_HIGH_PX}"
    return tag("svg.chart", axes.grid(), bands, means, viewBox=box, role="img", aria_label=label)


class MapView:
    """A map as the viewer has it: all of it, unless things happened in just a small part."""

    def __init__(self, mesh: NavMesh, places: Sequence[Row]) -> None:
        whole = np.array(mesh.bounds)[:, ::2]
        spots = np.array([(row["x"], row["z"]) for row in places] or whole)
        if np.ptp(whole, axis=0).max() <= max(60.0, 2 * np.ptp(spots, axis=0).max()):
            spots = whole
        self.side_m = max(20.0, 1.12 * float(np.ptp(spots, axis=0).max()))
        self._corner = (spots.min(axis=0) + spots.max(axis=0) - self.side_m) / 2
        self._mesh = mesh

    def _shares(self, places: ArrayLike) -> NDArray[np.float64]:
        """How far to the right and down each x and z is, from 0 to 1."""
        shares: NDArray[np.float64] = (np.asarray(places) - self._corner) / self.side_m
        shares[..., 1] = 1 - shares[..., 1]
        return shares

    def ground(self, name: str) -> Html:
        """A picture for `heat` to refer to. As pixels, a huge mesh weighs no more than a small."""
        size_px, polys, edges = 2 * _MAP_PX, self._mesh.ground.polys, self._mesh.ground.edges
        image = Image.new("LA", (size_px, size_px))
        pen, corners = ImageDraw.Draw(image), np.column_stack([edges["x0"], edges["z0"]])
        pixels = list(map(tuple, (self._shares(corners) * size_px).tolist()))
        walls = (edges["beyond"] < 0).tolist()
        for first, end in polys[["first", "end"]][np.argsort(polys["y"], kind="stable")].tolist():
            pen.polygon(pixels[first:end], (140, 48))
            for edge in (edge for edge in range(first, end) if walls[edge]):
                following = edge + 1 if edge + 1 < end else first
                pen.line([pixels[edge], pixels[following]], (140, 230), 4)
        png = io.BytesIO()
        image.reduce(2).save(png, "PNG")
        url = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
        picture = tag("image", id=name, href=url, width=_MAP_PX, height=_MAP_PX)
        return tag("svg.hidden", tag("defs", picture), aria_hidden="true")

    def heat(self, ground: str, places: Sequence[Row], layer: str) -> Html:
        """A disc for each cell, with an area in proportion to its count."""
        cell_m, px_per_m = math.ceil(self.side_m / _MAP_CELLS), _MAP_PX / self.side_m
        cells = Counter[tuple[int, int]]()
        for row in places:
            cells[int(row["x"] // cell_m), int(row["z"] // cell_m)] += row["count"]
        most, discs = max(cells.values(), default=1), []
        for cell, count in cells.items():
            x, z = ((index + 0.5) * cell_m for index in cell)
            cx, cy = (self._shares((x, z)) * _MAP_PX).tolist()
            radius_px = max(3.0, 0.9 * cell_m * px_per_m * math.sqrt(count / most))
            note = tag("title", f"{count:,} near x {x:g}, z {z:g}")
            discs.append(tag("circle", note, cx=cx, cy=cy, r=radius_px))
        bar_m = 10 ** math.floor(math.log10(self.side_m / 2))
        scale = (
            tag("line.scale", x1=20, x2=20 + bar_m * px_per_m, y1=_MAP_PX - 16, y2=_MAP_PX - 16),
            tag("text", f"{bar_m:,} m", x=20, y=_MAP_PX - 28),
        )
        parts = tag("use", href=f"#{ground}"), discs, scale
        box = f"0 0 {_MAP_PX} {_MAP_PX}"
        return tag(f"svg.map.{layer}", parts, viewBox=box, role="img", aria_label=layer)
