"""Finding room on a chart for each dot's label."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

Point = tuple[float, float]

FONT_SIZE = 13
#: A little over what bold Arial needs, since only the browser knows the true width.
LETTER_WIDTH, LINE_HEIGHT = 0.57 * FONT_SIZE, 1.3 * FONT_SIZE
DOT_ROOM = 8
#: How far a label may stand from its dot, sideways and up or down.
REACHES, RISES = (13, 30, 56), range(-102, 103, 6)


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def holds(self, other: "Box") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom


@dataclass(frozen=True)
class Label:
    text: str
    dot: Point
    x: float
    y: float

    @property
    def side(self) -> int:
        """1 if it stands to the right of its dot, and -1 if to the left."""
        return 1 if self.x > self.dot[0] else -1

    @property
    def box(self) -> Box:
        left, right = sorted([self.x, self.x + self.side * LETTER_WIDTH * len(self.text)])
        return Box(left, self.y - LINE_HEIGHT / 2, right, self.y + LINE_HEIGHT / 2)

    @property
    def distance(self) -> float:
        return math.dist(self.dot, (self.x, self.y))


def square(centre: Point, radius: float) -> Box:
    x, y = centre
    return Box(x - radius, y - radius, x + radius, y + radius)


def stroke(start: Point, end: Point, radius: float = 2) -> list[Box]:
    """Squares that cover a line, which may slant."""
    (x0, y0), (x1, y1) = start, end
    steps = math.ceil(math.dist(start, end) / (2 * radius)) or 1
    shares = (step / steps for step in range(steps + 1))
    return [square((x0 + (x1 - x0) * share, y0 + (y1 - y0) * share), radius) for share in shares]


def place(dots: Sequence[tuple[str, Point]], frame: Box, drawn: Iterable[Box]) -> list[Label]:
    """In turn, each label takes the nearest spot that is clear, or failing that the clearest."""
    taken = [*drawn, *(square(dot, DOT_ROOM) for _, dot in dots)]
    placed: list[Label] = []

    def faults(label: Label) -> tuple[bool, bool, int]:
        """The gravest first: a line through a label is better than two labels in one spot."""
        box, leader = label.box, stroke(label.dot, (label.x, label.y))
        crossed = sum(any(map(other.box.overlaps, leader)) for other in placed)
        covers = any(box.overlaps(other.box) for other in placed)
        return not frame.holds(box), covers, sum(map(box.overlaps, taken)) + crossed

    for text, (x, y) in dots:
        spots = [
            Label(text, (x, y), round(x + side * reach, 1), round(y + rise, 1))
            for side, reach, rise in product((1, -1), REACHES, RISES)
        ]
        spots.sort(key=lambda spot: round(spot.distance, 1))
        clear = (spot for spot in spots if not any(faults(spot)))
        label = next(clear, None) or min(spots, key=faults)
        placed.append(label)
        taken += [label.box, *stroke(label.dot, (label.x, label.y))]
    return placed
