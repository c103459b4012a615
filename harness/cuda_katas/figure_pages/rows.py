"""A benchmark as the docs tabulate it: against its bar, its goal and its repeat."""

from dataclasses import dataclass

from cuda_katas.pictures.phrases import doubts
from cuda_katas.pictures.reference import Run
from cuda_katas.result import Record

#: Two runs agree when their times are this close.
AGREEMENT = 0.03

#: The benchmarks that have a bar, and the size of each.
WORK = {
    "naive-4096": "4096³",
    "dot": "2²⁷ terms",
    "tiled-4096": "4096³",
    "padding": "XᵀX, X 5000×6000",
    "convolution": "8192², radius 8, both passes",
    "nbody": "131,072 bodies, 20 flops a pair",
    "kmeans-small": "2²⁰ points, 32 centres, 8 dimensions",
    "kmeans-large": "2²² points, 256 centres, 32 dimensions",
    "batched-4": "2²⁰ products of 4×4",
    "batched-16": "2¹⁶ products of 16×16",
    "gemv-max": "2,000,000×100",
    "gemv-max-wide": "50,000×10,000",
    "out-of-core": "2 GiB through 256 MiB",
    "gram": "AᵀA, A 5000×6000",
    "transpose": "8192²",
    "register-4096": "4096³",
    "matmul-4096": "4096³",
    "matmul-4097": "4097³",
    "matmul-1024": "1024³",
    "matmul-512": "512³",
    "matmul-deep": "m = n = 256, k = 65,536",
    "matmul-narrow": "m = k = 8192, n = 64",
}


@dataclass(frozen=True)
class Row:
    first: Record
    second: Record

    @property
    def name(self) -> str:
        return str(self.first["name"])

    @property
    def lesson(self) -> int:
        return lesson_number(self.first)

    @property
    def work(self) -> str:
        return WORK.get(self.name, "")

    @property
    def change(self) -> float:
        """The second run's time against the first's: 0.01 is 1% slower."""
        return float(self.second["ms"] / self.first["ms"] - 1)

    @property
    def agrees(self) -> bool:
        return abs(self.change) <= AGREEMENT

    @property
    def doubts(self) -> list[str]:
        again = (doubt for doubt in doubts(self.second) if doubt not in doubts(self.first))
        return [*doubts(self.first), *(f"{doubt} in run 2" for doubt in again)]

    @property
    def meets_goal(self) -> bool:
        run = self.first
        if run["goal"]:
            return bool(run["ratio"] >= run["goal"])
        # `met` is null where the times were set for another card.
        return bool(run["goal_ms"] and run["met"] and run["ms"] <= run["goal_ms"])

    @property
    def bar(self) -> str:
        return _target(self.first["bar"], self.first["bar_ms"])

    @property
    def goal(self) -> str:
        return _target(self.first["goal"], self.first["goal_ms"])


def _target(ratio: float | None, ms: float | None) -> str:
    if ratio:
        return f"{ratio:.2f}×" if ratio < 2 else f"{ratio:g}×"
    return f"{ms:g} ms" if ms else ""


def lesson_number(benchmark: Record) -> int:
    return int(benchmark["lesson"].partition("_")[0])


def rows_of(first: Run, second: Run) -> list[Row]:
    return [Row(item, second.benchmarks[name]) for name, item in first.benchmarks.items()]
