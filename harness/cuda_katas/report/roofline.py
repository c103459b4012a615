"""The geometry of a roofline: logarithmic axes, the two ceilings, and a dot for each timing."""

import math
from dataclasses import dataclass

from cuda_katas.report.speed import Comparison, Timing

WIDTH, HEIGHT = 480, 330
LEFT, RIGHT, TOP, BOTTOM = 58, 468, 14, 284
LABEL_SPACING = 19
MOST_TICKS = 6


@dataclass(frozen=True)
class Axis:
    """Spans whole powers of ten."""

    low: int
    high: int
    start: float
    end: float

    def at(self, value: float) -> float:
        share = (math.log10(value) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[float]:
        step = math.ceil((self.high - self.low + 1) / MOST_TICKS)
        return [10.0**power for power in range(self.low, self.high + 1, step)]


@dataclass(frozen=True)
class Dot:
    timing: Timing
    x: float
    y: float
    label_y: float


@dataclass(frozen=True)
class Roofline:
    x: Axis  #: Flops per byte.
    y: Axis  #: GFLOP/s.
    roof: list[tuple[float, float]]  #: The slope's foot, the ridge, and the right end.
    dots: list[Dot]

    @property
    def slope_degrees(self) -> float:
        (x0, y0), (x1, y1) = self.roof[:2]
        return round(math.degrees(math.atan2(y1 - y0, x1 - x0)), 1)


def roofline(comparison: Comparison) -> Roofline | None:
    """None for a problem that has no place on one. Other cards' timings are left out."""
    if not comparison.flops or not comparison.bytes:
        return None
    intensity = comparison.flops / comparison.bytes
    ridge = comparison.peak_gflops / comparison.peak_gbs
    timings = sorted(filter(comparison.on_same_card, comparison.timings), key=lambda t: t.ms)
    x = _axis(min(intensity / 2, ridge / 10), max(intensity * 2, ridge * 10), LEFT, RIGHT)
    rates = [comparison.peak_gflops, comparison.peak_gbs * 10**x.low]
    rates += map(comparison.gflops, timings)
    y = _axis(min(rates) / 1.2, max(rates) * 1.4, BOTTOM, TOP)

    peak = y.at(comparison.peak_gflops)
    roof = [(x.start, y.at(comparison.peak_gbs * 10**x.low)), (x.at(ridge), peak), (x.end, peak)]
    dots: list[Dot] = []
    label_y = y.at(min(comparison.peak_gflops, intensity * comparison.peak_gbs))
    for index, timing in enumerate(timings):
        height = y.at(comparison.gflops(timing))
        lowest = BOTTOM - LABEL_SPACING * (len(timings) - index - 0.5)
        label_y = min(max(height, label_y + LABEL_SPACING), lowest)
        dots.append(Dot(timing, x.at(intensity), height, label_y))
    return Roofline(x, y, roof, dots)


def _axis(low: float, high: float, start: float, end: float) -> Axis:
    return Axis(math.floor(math.log10(low)), math.ceil(math.log10(high)), start, end)
