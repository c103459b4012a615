"""Numbers and names, as the page and the terminal both write them."""

import math

from cuda_katas.result import Record


def figure(value: float) -> str:
    """Three significant digits, or all the whole ones: 0.0312, 9.26, 66,908."""
    if abs(value) >= 100 or value == 0:
        return f"{value:,.0f}"
    decimals = 2 - math.floor(math.log10(abs(value)))
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".")


def duration(ms: float) -> str:
    if ms < 0.1:
        return f"{figure(ms * 1000)} µs"
    return f"{figure(ms)} ms" if ms < 1000 else f"{figure(ms / 1000)} s"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def request_title(sample: Record) -> str:
    """Such as "load from shared array `tile`"."""
    action = "load from" if sample["access"] == "load" else "store to"
    place = f"array `{sample['array']}`" if sample["array"] else "memory"
    return f"{action} {sample['space']} {place}"
