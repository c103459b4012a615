"""The time from a save to its verdict on the watch screen, and that of an unchanged file.

Usage: python3 harness/benchmarks/save_to_verdict.py [--repeats N] [LESSON...]

It saves each core lesson's solution, with a new comment so that no cache answers for it, under a
real `kata watch` in a pseudo-terminal. The split comes from `kata check --json` on another such
save. Figures are medians. It exits with 1 if a bar is missed.
"""

import argparse
import json
import os
import pty
import secrets
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[2]
KATA = [sys.executable, str(ROOT / "kata")]
SAVE_BAR_SECONDS, UNCHANGED_BAR_SECONDS = 4.0, 0.5
COLUMNS = ("save to verdict", "compile", "link", "run", "unchanged")
ENVIRONMENT = os.environ | {"CUDA_VISIBLE_DEVICES": "", "NO_COLOR": "1"}

Samples = dict[str, list[float]]


def kata(workspace: Path, *arguments: str) -> float:
    """The seconds that the command took, from the start of its process."""
    started = time.monotonic()
    command = [*KATA, *arguments]
    subprocess.run(command, cwd=workspace, env=ENVIRONMENT, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def save(workspace: Path, lesson: str) -> None:
    solution = (ROOT / "solutions" / lesson / "solution.cu").read_text()
    answer = workspace / "lessons" / lesson / "exercise.cu"
    answer.write_text(f"{solution}// {secrets.token_hex(8)}\n")


def time_checks(workspace: Path, lesson: str, repeats: int, samples: Samples) -> None:
    for _ in range(repeats):
        save(workspace, lesson)
        kata(workspace, "check", lesson, "--json", "result.json")
        for step, seconds in json.loads((workspace / "result.json").read_text())["seconds"].items():
            samples[step].append(seconds)
        samples["unchanged"].append(kata(workspace, "check", lesson))


def time_saves(workspace: Path, lesson: str, repeats: int, samples: Samples) -> None:
    ours, theirs = pty.openpty()
    command = [*KATA, "watch", lesson]
    watcher = subprocess.Popen(command, cwd=workspace, env=ENVIRONMENT, stdin=theirs, stdout=theirs)
    os.close(theirs)
    with watcher, open(ours, "r+b", buffering=0) as terminal:

        def await_pass() -> None:
            verdict = next(line for line in terminal if line.startswith(f"{lesson}: ".encode()))
            if b"passed" not in verdict:
                sys.exit(verdict.decode())

        await_pass()
        for _ in range(repeats):
            started = time.monotonic()
            save(workspace, lesson)
            await_pass()
            samples["save to verdict"].append(time.monotonic() - started)
        watcher.terminate()
        watcher.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", type=int, default=range(1, 8))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    print(f"Seconds, on {len(os.sched_getaffinity(0))} cores with no GPU.\n")
    print(f"| lesson | {' | '.join(COLUMNS)} |\n|---|{'---:|' * len(COLUMNS)}")
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Path(scratch)
        kata(workspace, "init", ".")
        for number in options.lessons:
            (folder,) = workspace.glob(f"lessons/{number:02}_*")
            samples: Samples = defaultdict(list)
            time_checks(workspace, folder.name, options.repeats, samples)
            time_saves(workspace, folder.name, options.repeats, samples)
            figures = {name: median(samples[name]) for name in COLUMNS}
            cells = " | ".join(f"{seconds:.2f}" for seconds in figures.values())
            print(f"| {folder.name} | {cells} |", flush=True)
            missed |= figures["save to verdict"] > SAVE_BAR_SECONDS
            missed |= figures["unchanged"] >= UNCHANGED_BAR_SECONDS
    bars = f"{SAVE_BAR_SECONDS} s for a save, {UNCHANGED_BAR_SECONDS} s for an unchanged file"
    print(f"\nThe bars ({bars}) were {'MISSED' if missed else 'met'}.")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
