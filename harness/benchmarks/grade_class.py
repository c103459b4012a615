#!/usr/bin/env python3
"""Grade a generated class, killing the run halfway, and compare its grades with the known ones.

    harness/benchmarks/grade_class.py [STUDENTS] [--keep DIR] [-- OPTIONS OF kata grade]

Prints answers a minute, and exits with 1 if any grade differs.
"""

import argparse
import csv
import json
import os
import random
import secrets
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from class_answers import KINDS, LESSONS, OVER_BUDGET, Kind, answer

KATA = [sys.executable, str(Path(__file__).resolve().parents[2] / "kata")]

#: The kind of each answer, by student and then by lesson.
Class = dict[str, dict[str, Kind]]


def deal(students: int) -> Class:
    """The kinds in their stated shares, and each at least once if there is room."""
    count = students * len(LESSONS)
    deck = [*KINDS, *(it for it in KINDS[1:] for _ in range(count * it.percent // 100 - 1))]
    deck = (deck + [KINDS[0]] * count)[:count]
    random.Random(1).shuffle(deck)
    return {f"student{n:04}": {name: deck.pop() for name in LESSONS} for n in range(students)}


def write_submissions(dealt: Class, folder: Path) -> int:
    """Returns the number of files."""
    first = serial = secrets.randbits(48)
    for student, kinds in dealt.items():
        (folder / student).mkdir(parents=True)
        for lesson, kind in kinds.items():
            if kind.name != "missing":
                (folder / student / lesson).mkdir()
                (folder / student / lesson / "exercise.cu").write_text(answer(lesson, kind, serial))
                serial += 1
    return serial - first


def expected_rows(dealt: Class) -> list[list[str]]:
    rows = [["student", *LESSONS, "total", "status"]]
    for student, kinds in dealt.items():
        points = [
            OVER_BUDGET[name] if it.points is None else it.points for name, it in kinds.items()
        ]
        missing = " ".join(lesson for lesson, kind in kinds.items() if kind.name == "missing")
        status = f"missing: {missing}" if missing else "graded"
        rows.append([student, *map(str, [*points, sum(points)]), status])
    return rows


def stored_results(out: Path) -> dict[Path, int]:
    """When each was written."""
    return {path: path.stat().st_mtime_ns for path in out.glob("results/student*/*.json")}


def grade_with_a_kill(command: list[str], out: Path, files: int) -> None:
    with subprocess.Popen(command) as first:
        while len(stored_results(out)) < files // 2:
            if first.poll() is not None:
                sys.exit(f"kata grade ended before the kill, with status {first.returncode}")
            time.sleep(1)
        first.kill()
    before = stored_results(out)
    print(f"Killed with {len(before)} of {files} answers stored. Resuming.", flush=True)
    subprocess.run(command, check=True)
    if not before.items() <= stored_results(out).items():
        sys.exit("the resumed run judged some answers again")


def print_costs(dealt: Class, out: Path) -> None:
    steps = ("compile", "link", "run")
    seconds = defaultdict(list)
    for path in stored_results(out):
        kind = dealt[path.parent.name][path.stem]
        seconds[kind].append(json.loads(path.read_bytes())["result"]["seconds"])
    print(f"\n{'mean seconds by the clock':26}{'answers':>8}", *(f"{step:>8}" for step in steps))
    for kind in filter(seconds.__contains__, KINDS):
        means = (fmean(it.get(step, 0) for it in seconds[kind]) for step in steps)
        print(f"{kind.name:26}{len(seconds[kind]):8}", *(f"{mean:8.2f}" for mean in means))


def run(students: int, folder: Path, options: list[str]) -> bool:
    dealt, submissions, out = deal(students), folder / "submissions", folder / "graded"
    files = write_submissions(dealt, submissions)
    for lesson in LESSONS:  # Building the harness is no part of grading.
        warm_up = [*KATA, "check", lesson, "--solution", "--backend", "sim"]
        subprocess.run(warm_up, check=True, stdout=subprocess.DEVNULL)

    started = time.monotonic()
    command = [*KATA, "grade", str(submissions), "--lessons", "1-3", "--out", str(out), *options]
    grade_with_a_kill(command, out, files)
    minutes = (time.monotonic() - started) / 60

    print_costs(dealt, out)
    with (out / "grades.csv").open(newline="") as file:
        pairs = zip(expected_rows(dealt), csv.reader(file), strict=True)
        differences = [(expected, got) for expected, got in pairs if expected != got]
    for expected, got in differences:
        print(f"expected {expected}\n but got {got}")
    print(f"\n{students - len(differences)} of {students} students have the expected grades.")
    cores = len(os.sched_getaffinity(0))
    print(f"{files / minutes:.1f} answers a minute: {files} in {minutes:.1f} min on {cores} cores.")
    return not differences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("students", nargs="?", type=int, default=300)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder")
    parser.add_argument("options", nargs="*", help="for kata grade, after --")
    arguments = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory(prefix="kata-class-") as scratch:
        sys.exit(not run(arguments.students, arguments.keep or Path(scratch), arguments.options))


if __name__ == "__main__":
    main()
