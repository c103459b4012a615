"""The simulator's time on 1, 2 and 16 cores, beside plain loops, and at ten times the work.

Usage: python3 harness/benchmarks/simulator_speed.py. It prints the table of
docs/reference/simulator.md, with as many of those columns as this machine has cores for, and exits
with 1 if a cost grows faster than the work.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
KATA_RUN = [sys.executable, HERE.parents[1] / "kata", "run", HERE / "simulator_speed.cu", "--"]
REPEATS = 3
CORE_COUNTS = (1, 2, 16)
#: Each kernel's name in the table, its size, and the size that is ten times the work.
KERNELS = {
    "matmul": ("Tiled matmul", 512, 1104),
    "nbody": ("All pairs of bodies", 4096, 12_952),
    "saxpy": ("SAXPY", 4_000_000, 40_000_000),
    "sum": ("Tree sum", 4_000_000, 40_000_000),
}
MOST_GROWTH = 13  #: Ten, with room for caches and for noise.


def measure(command: list[str | Path], cores: list[int]) -> tuple[float, float]:
    """The medians of the two numbers that the command prints."""
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores)), *command]
    runs = [subprocess.run(pinned, capture_output=True, check=True) for _ in range(REPEATS)]
    first, second = zip(*(map(float, run.stdout.split()) for run in runs), strict=True)
    return statistics.median(first), statistics.median(second)


def print_table(loops: Path) -> bool:
    """Returns whether time and memory grew no faster than the work."""
    cores = sorted(os.sched_getaffinity(0))
    counts = [count for count in CORE_COUNTS if count <= len(cores)]
    heads = "".join(f" {count} core{'s' * (count > 1)} |" for count in counts)
    print(f"| Kernel | Size | Plain loops |{heads} Memory |\n|---|{'--:|' * (len(counts) + 3)}")
    met = True
    for kernel, (title, *sizes) in KERNELS.items():
        on_one_core = []
        for size in sizes:
            plain, _ = measure([loops, kernel, str(size)], cores[:1])
            runs = [measure([*KATA_RUN, kernel, str(size)], cores[:count]) for count in counts]
            times = "".join(f" {seconds:.2f} s |" for seconds, _ in runs)
            mib = max(kib for _, kib in runs) / 1024
            print(f"| {title} | {size:,} | {plain:.3f} s |{times} {mib:.0f} MiB |", flush=True)
            on_one_core.append(runs[0])
        met &= all(large / small <= MOST_GROWTH for small, large in zip(*on_one_core, strict=True))
    return met


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        loops = Path(scratch, "plain_loops")
        subprocess.run(["c++", "-O2", HERE / "plain_loops.cpp", "-o", loops], check=True)
        return int(not print_table(loops))


if __name__ == "__main__":
    sys.exit(main())
