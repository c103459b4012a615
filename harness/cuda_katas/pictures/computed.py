"""What a kernel computed, laid out for drawing: images, arrows, clusters and maps of errors."""

import math
import statistics
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from cuda_katas import schema
from cuda_katas.pictures.error_map import ErrorMap
from cuda_katas.pictures.labels import Point

#: From night to sunlight, growing ever lighter, so that it reads without colour vision too.
PALETTE = ((16, 14, 56), (84, 36, 150), (200, 54, 130), (252, 140, 72), (255, 244, 190))
SHADES = 64
PLOT_WIDTH, PLOT_HEIGHTS, PLOT_MARGIN = 800, (240, 500), 36
TYPICAL_ARROW, LONGEST_ARROW = 19.0, 32.0
MAP_SIDES, LARGEST_CELL = (400, 260), 30


def shade(share: float) -> str:
    """The palette's colour at `share` of the way along."""
    place = round(share * (SHADES - 1)) / (SHADES - 1) * (len(PALETTE) - 1)
    below = min(int(place), len(PALETTE) - 2)
    pairs = zip(PALETTE[below], PALETTE[below + 1], strict=True)
    return "#" + bytes(round(a + (b - a) * (place - below)) for a, b in pairs).hex()


def map_size(errors: ErrorMap) -> tuple[int, int]:
    """In pixels: the output's own proportions, unless it is too slender to see."""
    across, down = errors.width, len(errors.cells)
    tallness = 1 if errors.is_vector else min(max(errors.cell_rows / errors.cell_cols, 0.5), 2)
    cell = min(LARGEST_CELL, MAP_SIDES[0] / across, MAP_SIDES[1] / (down * tallness))
    return round(cell * across), round(cell * down * tallness)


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


def image_paths(picture: schema.Image) -> dict[str, str]:
    """A path for each colour. Shades span the image's range; "" is for what is no number."""
    pixels, cols = picture["pixels"], picture["cols"]
    finite = [pixel for pixel in pixels if pixel is not None]
    low, high = min(finite, default=0), max(finite, default=0)

    def colour(pixel: float | None) -> str:
        return "" if pixel is None else shade((pixel - low) / (high - low or 1))

    return cell_paths(map(colour, pixels[at : at + cols]) for at in range(0, len(pixels), cols))


@dataclass(frozen=True)
class Frame:
    """Fits points into the plot, keeping their proportions, with y upwards."""

    width: int
    height: int
    centre: Point
    scale: float

    def place(self, x: float, y: float) -> Point:
        return (
            round(self.width / 2 + (x - self.centre[0]) * self.scale, 1),
            round(self.height / 2 - (y - self.centre[1]) * self.scale, 1),
        )


def _placeable(points: Sequence[Sequence[float]]) -> list[Sequence[float]]:
    return [point for point in points if None not in point[:2]]


def frame_around(points: Sequence[Sequence[float]]) -> Frame:
    xs, ys = ([point[axis] for point in _placeable(points)] or [0] for axis in (0, 1))
    across, up = max(xs) - min(xs), max(ys) - min(ys)
    lowest, highest = PLOT_HEIGHTS
    margins = 2 * PLOT_MARGIN
    scale = 1 / (max(across / (PLOT_WIDTH - margins), up / (highest - margins)) or 1)
    height = max(lowest, round(up * scale) + margins)
    width = min(PLOT_WIDTH, max(round(across * scale) + margins, round(1.3 * height)))
    return Frame(width, height, ((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2), scale)


@dataclass
class Cluster:
    hue: int
    points: list[Point] = field(default_factory=list)
    marks: list[Point] = field(default_factory=list)


def clusters(picture: schema.Points, frame: Frame) -> list[Cluster]:
    """One for each label, with a hue that sets it apart from the labels next to it."""
    golden_angle, first_hue = 137.5, 200
    found: dict[float, Cluster] = {}
    for key, points in [("points", picture["points"]), ("marks", picture["marks"])]:
        for x, y, label in _placeable(points):
            cluster = Cluster(round(first_hue + label * golden_angle) % 360)
            getattr(found.setdefault(label, cluster), key).append(frame.place(x, y))
    return list(found.values())


@dataclass(frozen=True)
class Arrow:
    x: float
    y: float
    length: float | None = None  #: None where its vector is no number.
    degrees: int = 0
    colour: str = shade(1)


def placed_arrows(picture: schema.Arrows, frame: Frame) -> list[Arrow]:
    """Lengths go with the root of the magnitude, for one close pair would dwarf all the rest."""
    arrows = _placeable(picture["arrows"])
    sizes = sorted(math.hypot(*arrow[2:]) for arrow in arrows if None not in arrow)
    typical = statistics.median([*filter(None, sizes)] or [1])

    def placed(x: float, y: float, dx: float | None, dy: float | None) -> Arrow:
        if dx is None or dy is None:
            return Arrow(*frame.place(x, y))
        size = math.hypot(dx, dy)
        length = round(min(LONGEST_ARROW, TYPICAL_ARROW * math.sqrt(size / typical)), 1)
        rank = bisect(sizes, size) / len(sizes)
        colour = shade(0.35 + 0.65 * rank)  # The darkest shades would vanish into the sky.
        return Arrow(*frame.place(x, y), length, round(math.degrees(math.atan2(-dy, dx))), colour)

    return [placed(*arrow) for arrow in arrows]
