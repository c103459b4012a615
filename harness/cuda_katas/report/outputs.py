"""What a kernel computed, laid out for drawing: images, arrows, clusters and maps of errors."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from cuda_katas.result import Record

GREYS = 64
PLOT_SIDE, PLOT_MARGIN = 400, 22
TYPICAL_ARROW, LONGEST_ARROW = 11.0, 20.0

#: What each character of an error map means.
CELL_STATES = {".": "right", "x": "wrong", "?": "unwritten", " ": "unchecked"}


def cell_paths(rows: Iterable[Iterable[str]]) -> dict[str, str]:
    """For each value in a grid, an SVG path that covers the unit cells which hold it."""
    paths: dict[str, list[str]] = defaultdict(list)
    for y, row in enumerate(rows):
        x = 0
        for value, run in groupby(row):
            width = len(list(run))
            paths[value].append(f"M{x} {y}h{width}v1h-{width}z")
            x += width
    return {value: "".join(runs) for value, runs in paths.items()}


def image_paths(picture: Record) -> dict[str, str]:
    """A path for each colour. Greys span the image's range; "" is for pixels that are no number."""
    pixels, cols = picture["pixels"], picture["cols"]
    finite = [pixel for pixel in pixels if pixel is not None]
    low, high = min(finite, default=0), max(finite, default=0)

    def colour(pixel: float | None) -> str:
        if pixel is None:
            return ""
        level = round((pixel - low) / (high - low or 1) * (GREYS - 1))
        return "#" + f"{level * 255 // (GREYS - 1):02x}" * 3

    return cell_paths(map(colour, pixels[at : at + cols]) for at in range(0, len(pixels), cols))


@dataclass(frozen=True)
class Frame:
    """Fits points into the square plot, keeping their proportions, with y upwards."""

    centre_x: float
    centre_y: float
    scale: float

    def place(self, x: float, y: float) -> tuple[float, float]:
        return (
            round(PLOT_SIDE / 2 + (x - self.centre_x) * self.scale, 1),
            round(PLOT_SIDE / 2 - (y - self.centre_y) * self.scale, 1),
        )


def _placeable(points: Sequence[list[float]]) -> list[list[float]]:
    return [point for point in points if None not in point[:2]]


def _frame_around(points: Sequence[list[float]]) -> Frame:
    xs, ys = ([point[axis] for point in points] or [0] for axis in (0, 1))
    extent = max(max(xs) - min(xs), max(ys) - min(ys)) or 1
    scale = (PLOT_SIDE - 2 * PLOT_MARGIN) / extent
    return Frame((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, scale)


def placed_points(picture: Record, key: str) -> list[tuple[float, float, int]]:
    """The picture's "points" or "marks": x, y and a hue that sets neighbouring labels apart."""
    golden_angle, first_hue = 137.5, 210
    frame = _frame_around(_placeable(picture["points"] + picture["marks"]))
    return [
        (*frame.place(x, y), round(first_hue + label * golden_angle) % 360)
        for x, y, label in _placeable(picture[key])
    ]


def placed_arrows(picture: Record) -> list[tuple[float, float, tuple[float, float] | None]]:
    """x, y and the arrow's step, or None where its vector is no number.

    Lengths go with the root of the magnitude, for one close pair would dwarf all the rest.
    """
    arrows = _placeable(picture["arrows"])
    frame = _frame_around(arrows)
    sizes = [math.hypot(*arrow[2:]) for arrow in arrows if None not in arrow and any(arrow[2:])]
    typical = statistics.median(sizes or [1])

    def step(dx: float | None, dy: float | None) -> tuple[float, float] | None:
        if dx is None or dy is None:
            return None
        length = min(LONGEST_ARROW, TYPICAL_ARROW * math.sqrt(math.hypot(dx, dy) / typical))
        angle = math.atan2(-dy, dx)
        return round(length * math.cos(angle), 1), round(length * math.sin(angle), 1)

    return [(*frame.place(x, y), step(dx, dy)) for x, y, dx, dy in arrows]
