"""A result's speed beside the others worth comparing it with."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.resources import files

from cuda_katas.result import Record, Result

MOST_KERNELS = 6


@dataclass(frozen=True)
class Timing:
    """One benchmark's time on one GPU."""

    benchmark: str
    ms: float
    measured: bool  #: Otherwise it is an estimate.
    gpu_name: str
    label: str = "Your kernel"
    role: str = "yours"  #: Or "best", "reference" or "library".


@dataclass
class Comparison:
    """One problem, and the times that were taken or estimated for it. The student's is first."""

    flops: float
    bytes: float
    peak_gflops: float
    peak_gbs: float
    timings: list[Timing]
    estimate: Record | None = None  #: The model's account of the student's kernel.

    @property
    def yours(self) -> Timing:
        return self.timings[0]

    def gflops(self, timing: Timing) -> float:
        return self.flops / timing.ms / 1e6

    def gbs(self, timing: Timing) -> float:
        return self.bytes / timing.ms / 1e6

    def on_same_card(self, timing: Timing) -> bool:
        """The driver puts "NVIDIA" before the names that the model uses."""
        names = {t.gpu_name.removeprefix("NVIDIA ") for t in (timing, self.yours)}
        return len(names) == 1


def comparisons(result: Result, bests: Iterable[Timing] = ()) -> list[Comparison]:
    """One for each benchmark of a lesson, or for each of a program's longest kernels."""
    if result.lesson is None:
        return _of_kernels(result)
    found = {
        event["name"]: _estimated(event["name"], event["cards"][result.gpu])
        for event in result.estimates
    }
    if result.device:
        found |= {event["name"]: _measured(event, result.device) for event in result.benchmarks}
    earlier = [replace(best, label="Your earlier best", role="best") for best in bests]
    for timing in earlier + _recorded():
        comparison = found.get(timing.benchmark)
        if comparison and all(other.role != timing.role for other in comparison.timings):
            comparison.timings.append(timing)
    return list(found.values())


def _of_kernels(result: Result) -> list[Comparison]:
    kernels = [_estimated(kernel["name"], kernel["cards"][result.gpu]) for kernel in result.kernels]
    return sorted(kernels, key=lambda kernel: -kernel.yours.ms)[:MOST_KERNELS]


def _estimated(name: str, card: Record) -> Comparison:
    return Comparison(
        flops=card["gflops"] * card["ms"] * 1e6,
        bytes=card["gbs"] * card["ms"] * 1e6,
        peak_gflops=card["peak_gflops"],
        peak_gbs=card["peak_gbs"],
        timings=[Timing(name, card["ms"], measured=False, gpu_name=card["gpu_name"])],
        estimate=card,
    )


def _measured(benchmark: Record, device: Record) -> Comparison:
    yours = Timing(benchmark["name"], benchmark["ms"], measured=True, gpu_name=device["name"])
    timings = [yours, *_baseline(yours, benchmark)]
    peaks = device["peak_gflops"], device["peak_gbs"]
    return Comparison(benchmark["flops"], benchmark["bytes"], *peaks, timings)


def _baseline(beside: Timing, benchmark: Record) -> list[Timing]:
    if not benchmark.get("baseline_ms"):
        return []
    return [
        replace(beside, ms=benchmark["baseline_ms"], label=benchmark["baseline"], role="library")
    ]


def _recorded() -> list[Timing]:
    """The reference solutions and their baselines, as `kata bench --all --json` measured them."""
    record = json.loads(files(__package__).joinpath("reference.json").read_text("utf-8"))
    timings = []
    for benchmark in record["benchmarks"]:
        name, gpu_name = benchmark["name"], record["device"]["name"]
        reference = Timing(name, benchmark["ms"], True, gpu_name, "The reference", "reference")
        timings += [reference, *_baseline(reference, benchmark)]
    return timings
