"""The texture lookups that are recorded on a GPU, in the form that lookups.cu reads.

To record them again, on a machine with a card:

    python3 cases.py cases && nvcc -arch=native lookups.cu -o lookups
    ./lookups cases h100 && xz --force h100
"""

import itertools
import math
import random
import struct
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

#: The width, height and depth for each geometry, in the order of the enumeration in lookups.cu.
EXTENTS = {
    "1d": (13, 0, 0),
    "2d": (13, 8, 0),
    "3d": (5, 8, 3),
    "layered_1d": (13, 0, 3),
    "layered_2d": (8, 5, 3),
    "cube": (8, 8, 6),
    "layered_cube": (5, 5, 12),
}
LOOKUPS = ("plain", "at_level", "by_gradient", "gather", "by_index", "clamp", "zero")
RESOURCES = ("array", "mipmapped", "linear", "pitched")
MODES = ("wrap", "clamp", "mirror", "border")
#: Channel types, as the struct module names them.
SIGNED, UNSIGNED, FLOATS = "bhi", "BHI", "ef"
EDGES = (0.0, 1.0, -1.0, 0.5, 2.0, 1e9, -1e9, math.inf, -math.inf, math.nan, -1e-9)


@dataclass
class Case:
    geometry: str = "2d"
    lookup: str = "plain"
    resource: str = "array"
    channel: str = "f"
    channels: int = 4
    address: tuple[str, ...] = ("clamp",) * 3
    linear: bool = False
    linear_levels: bool = False
    as_fraction: bool = False
    srgb: bool = False
    normalized: bool = False
    exact_trilinear: bool = True
    seamless: bool = False
    border: tuple[float, ...] = (0.0,) * 4
    #: The bias, the least level and the greatest.
    level_rules: tuple[float, ...] = (0.0, 0.0, 9.0)
    queries: int = 64
    extent: tuple[int, ...] = ()
    chance: random.Random = field(default_factory=random.Random, repr=False)

    def __post_init__(self) -> None:
        self.extent = self.extent or EXTENTS[self.geometry]
        self.chance.seed(repr(self))
        self.contents = [texel for level in range(self.levels()) for texel in self.texels(level)]
        self.points = [self.query() for _ in range(self.queries)]

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.chance.random()

    def levels(self) -> int:
        return 3 if self.resource == "mipmapped" else 1

    def texels(self, level: int) -> list[float]:
        width, height, depth = self.extent
        sides = (width >> level, height >> level, depth >> level * (self.geometry == "3d"))
        count = self.channels * math.prod(max(side, 1) for side in sides)
        if self.channel in FLOATS:
            return [self.between(-4, 4) for _ in range(count)]
        span = 256 ** struct.calcsize(self.channel)
        least = -span // 2 if self.channel in SIGNED else 0
        drawn = [least + int(self.between(0, span)) for _ in range(count)]
        return [least, least + span - 1, *drawn[2:]]

    def coordinate(self, side: int) -> float:
        if self.lookup in ("by_index", "clamp", "zero"):
            return math.floor(self.between(-2, side + 2))
        if "cube" in self.geometry:
            return self.between(-1, 1) if self.between(0, 1) < 0.8 else round(self.between(-1, 1))
        kind, texels = self.between(0, 1), self.between(-1.2, 2.2) * side
        if kind < 0.05:
            return EDGES[int(self.between(0, len(EDGES)))]
        if kind < 0.6:
            texels = self.between(0, side)
        if kind < 0.25:
            texels = round(texels * 2) / 2
        return texels / side if self.normalized else texels

    def query(self) -> list[float]:
        x, y, z = (self.coordinate(max(side, 1)) for side in self.extent)
        if self.lookup in ("clamp", "zero"):
            x *= 4
        layer = math.floor(self.between(0, 4) if self.lookup == "gather" else self.between(-1, 7))
        gradients = [self.between(-0.4, 0.4) for _ in range(6)]
        return [x, y, z, layer, self.between(-0.5, 3), *gradients]

    def pack(self) -> bytes:
        bits = 8 * struct.calcsize(self.channel)
        header = struct.pack(
            "<22i7fI",
            list(EXTENTS).index(self.geometry),
            LOOKUPS.index(self.lookup),
            RESOURCES.index(self.resource),
            *(bits * (channel < self.channels) for channel in range(4)),
            [self.channel in kind for kind in (SIGNED, UNSIGNED, FLOATS)].index(True),
            *(*self.extent, self.levels(), *map(MODES.index, self.address)),
            *(self.linear, self.linear_levels, self.as_fraction, self.srgb, self.normalized),
            *(self.exact_trilinear, self.seamless, *self.border, *self.level_rules, self.queries),
        )
        numbers = [number for point in self.points for number in point]
        layout = f"<{len(self.contents)}{self.channel}{len(numbers)}f"
        return header + struct.pack(layout, *self.contents, *numbers)


def addressing() -> Iterator[Case]:
    both = (False, True)
    for geometry, mode, linear, normalized in itertools.product(EXTENTS, MODES, both, both):
        yield Case(geometry, address=(mode,) * 3, linear=linear, normalized=normalized)
    for linear in both:
        yield Case("3d", address=("mirror", "border", "wrap"), linear=linear, normalized=True)
        yield Case("1d", address=("clamp", "border", "border"), linear=linear)
        yield Case(extent=(1000, 3, 0), linear=linear, normalized=True, queries=256)
        for mode in MODES:
            yield Case(resource="pitched", address=(mode,) * 3, linear=linear, normalized=True)
            yield Case(lookup="gather", address=(mode,) * 3, linear=linear, normalized=True)


def formats() -> Iterator[Case]:
    edged = {"address": ("border",) * 3, "border": (0.3, -0.6, 1.5, 0.9)}
    for channel, channels in itertools.product(SIGNED + UNSIGNED + FLOATS, (1, 2, 4)):
        texel = {"channel": channel, "channels": channels}
        for as_fraction in (False, True)[: 1 + (channel in "bhBH")]:
            yield Case("1d", "by_index", "linear", as_fraction=as_fraction, **texel, **edged)
            yield Case(as_fraction=as_fraction, **texel, **edged)
            yield Case(lookup="gather", as_fraction=as_fraction, **texel)
            if as_fraction or channel in FLOATS:
                yield Case(as_fraction=as_fraction, linear=True, **texel, **edged)
                yield Case("3d", as_fraction=as_fraction, linear=True, **texel)
    for linear in (False, True):
        yield Case(channel="B", as_fraction=True, srgb=True, linear=linear)


def mipmaps() -> Iterator[Case]:
    common = {"resource": "mipmapped", "normalized": True}
    for geometry, linear in itertools.product(EXTENTS, (False, True)):
        yield Case(geometry, "at_level", linear=linear, linear_levels=linear, **common)
    for lookup, blend in itertools.product(("plain", "at_level"), (False, True)):
        yield Case("2d", lookup, linear_levels=blend, level_rules=(0.7, 0.3, 1.6), **common)
        yield Case("2d", lookup, linear_levels=blend, level_rules=(0, 0, 0), **common)
    yield Case("2d", "at_level", linear_levels=True, exact_trilinear=False, **common)
    for geometry in ("1d", "2d", "3d"):
        yield Case(geometry, "by_gradient", linear_levels=True, **common)
    yield Case("2d", "by_gradient", linear_levels=True, level_rules=(0.7, 0.3, 1.6), **common)
    yield Case("2d", "at_level", resource="mipmapped")
    yield Case("2d", "at_level", channel="B", linear_levels=False, **common)
    yield Case("2d", "at_level", linear=True, **common)


def surfaces() -> Iterator[Case]:
    for geometry, boundary in itertools.product(EXTENTS, ("clamp", "zero")):
        yield Case(geometry, boundary, channels=1)
    for boundary in ("clamp", "zero"):
        yield Case("2d", boundary, channels=4)
        yield Case("2d", boundary, channel="B", channels=1)


def all_cases() -> list[Case]:
    return [*addressing(), *formats(), *mipmaps(), *surfaces()]


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(b"".join(case.pack() for case in all_cases()))
