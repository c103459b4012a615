"""What `kata trace` costs: its time on the lessons' wrong results, and its memory on long runs.

Usage: python3 harness/benchmarks/trace_cost.py [WARP_INSTRUCTIONS]. It prints the figures of
docs/reference/traces.md, and exits with 1 if a trace is too slow or its memory grows.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
KATA = [sys.executable, HERE.parents[1] / "kata"]
MOST_SECONDS = 2
WARP_INSTRUCTIONS = 32_000_000  #: A billion of its threads'.
#: Of memory, when the run is ten times as long.
MOST_GROWTH = 1.2
#: Each lesson's solution, with one piece of text put in another's place.
BUGS = {
    "01_naive_matmul": ("i < k;", "i + 1 < k;"),
    "03_tiled_matmul": ("sum +=", "sum -="),
    "07_kmeans_assign": ("< least", "> -least"),
}


def processor_seconds(*arguments: str | Path) -> float:
    """Of the command and all that it starts. A busy machine changes this least."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*KATA, *arguments], capture_output=True, check=arguments[0] == "trace")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def lessons_are_quick(scratch: Path) -> bool:
    """As a student meets it: after the check that failed."""
    times = []
    for lesson, (old, new) in BUGS.items():
        solution = (HERE.parents[1] / "solutions" / lesson / "solution.cu").read_text()
        if old not in solution:
            sys.exit(f"the solution of {lesson} no longer has `{old}`")
        (answer := scratch / f"{lesson}.cu").write_text(solution.replace(old, new))
        processor_seconds("check", lesson, "--file", answer, "--backend", "sim")
        times.append(processor_seconds("trace", lesson, "--file", answer))
        print(f"{lesson}: {times[-1]:.2f} s", flush=True)
    return max(times) <= MOST_SECONDS


def memory_is_bounded(instructions: int) -> bool:
    bounded = True
    for shape, *choice in (("loop", "--thread", "0"), ("blocks", "--element", "out[0]")):
        peaks = []
        for count in (instructions // 10, instructions):
            program = [HERE / "trace_cost.cu", "--time-limit", "900", "--", shape, str(count)]
            done = subprocess.run(
                [*KATA, "trace", *choice, *program], capture_output=True, check=True
            )
            seconds, kib = map(float, done.stdout.split()[:2])
            peaks.append(kib)
            print(
                f"{choice[0]}, {count:,} warp instructions: {seconds:.1f} s, {kib / 1024:.0f} MiB"
            )
        bounded &= peaks[1] <= MOST_GROWTH * peaks[0]
    return bounded


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        quick = lessons_are_quick(Path(scratch))
    bounded = memory_is_bounded(int(sys.argv[1]) if sys.argv[1:] else WARP_INSTRUCTIONS)
    return int(not (quick and bounded))


if __name__ == "__main__":
    sys.exit(main())
