"""The memory traffic of each source line, summed over a result's counted launches."""

from collections import defaultdict
from dataclasses import dataclass

from cuda_katas import schema
from cuda_katas.result import Result

#: Up to the first of these multiples of the ideal a cost is "good", and up to the second "fair".
GOOD_RATIO, FAIR_RATIO = 1.25, 2.0


@dataclass
class Traffic:
    """One line's loads from, or stores to, one memory space."""

    space: str
    access: str
    sample: schema.Request  #: Its most wasteful request.
    cost: int = 0
    ideal: int = 0

    @property
    def unit(self) -> str:
        return unit_of(self.space)

    @property
    def ratio(self) -> float:
        return self.cost / self.ideal

    @property
    def waste(self) -> int:
        return self.cost - self.ideal

    @property
    def grade(self) -> str:
        return "good" if self.ratio <= GOOD_RATIO else "fair" if self.ratio <= FAIR_RATIO else "bad"


def unit_of(space: str) -> str:
    return "wavefront" if space == "shared" else "sector"


def traffic_by_line(result: Result) -> dict[tuple[str, int], list[Traffic]]:
    """Keyed by file and line."""
    found: dict[tuple[str, int], dict[str, Traffic]] = defaultdict(dict)
    for kernel in result.kernels:
        for line in kernel["lines"]:
            for sample in line.get("samples", []):
                space, access = sample["space"], sample["access"]
                key = f"{space}_{access}_{unit_of(space)}s"
                kinds = found[line["file"], line["line"]]
                traffic = kinds.setdefault(key, Traffic(space, access, sample))
                traffic.cost += schema.count(line, key)
                traffic.ideal += schema.count(line, f"ideal_{key}")
                traffic.sample = max(traffic.sample, sample, key=lambda s: s["cost"] - s["ideal"])
    return {place: list(kinds.values()) for place, kinds in found.items()}
