"""How fast the simulator runs, and how its time and memory grow at ten times the work.

Usage: python3 harness/benchmarks/simulator_speed.py. It exits with 1 if a bar is missed.
"""

import statistics
import subprocess
import sys
from pathlib import Path

KATA = Path(__file__).resolve().parents[2] / "kata"
PROGRAM = Path(__file__).with_suffix(".cu")
REPEATS = 3
#: Each kernel at one size, and at ten times the work.
SIZES = {"matmul": (256, 552), "saxpy": (500_000, 5_000_000)}
MOST_MATMUL_SECONDS = 1
MOST_GROWTH = 13  #: Ten, with room for caches and for noise.


def measure(command: str, kernel: str, size: int) -> tuple[float, float]:
    """The median of processor seconds, and of MiB."""
    argv = [sys.executable, str(KATA), command, str(PROGRAM), "--", kernel, str(size)]
    runs = [subprocess.run(argv, capture_output=True, check=True) for _ in range(REPEATS)]
    seconds, kib = zip(*(map(float, run.stdout.split()) for run in runs), strict=True)
    return statistics.median(seconds), statistics.median(kib) / 1024


def main() -> int:
    met = True
    for kernel, (small, large) in SIZES.items():
        seconds, mib = measure("run", kernel, small)
        more_seconds, more_mib = measure("run", kernel, large)
        print(f"{kernel} {small}, every check: {seconds:.2f} s, {mib:.0f} MiB")
        print(f"{kernel} {large}, every check: {more_seconds:.2f} s, {more_mib:.0f} MiB")
        met &= max(more_seconds / seconds, more_mib / mib) <= MOST_GROWTH
        met &= kernel != "matmul" or seconds <= MOST_MATMUL_SECONDS
    seconds, mib = measure("profile", "matmul", 256)
    print(f"matmul 256, every check and then every count: {seconds:.2f} s, {mib:.0f} MiB")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
