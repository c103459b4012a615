#!/usr/bin/env python3
"""Checks that the estimate ranks each lesson's stub, solution and fast.cu as an H100 does.

`record` times them on a card, and `compare` estimates them. Most stubs give a wrong result, and so
have no time.
"""

import argparse
import csv
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, compress
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
sys.path.insert(0, str(FOLDER.parents[1]))

from cuda_katas import gpu  # noqa: E402 (these need that path)
from cuda_katas.evaluate import Backend, Options, compile_for_timing, evaluate  # noqa: E402
from cuda_katas.lessons import Lesson, all_lessons  # noqa: E402

RECORDED = FOLDER / "h100" / "lessons.csv"
COLUMNS = ["lesson", "benchmark", "file", "ms"]
DISTINCT = 1.3
TIMING = Options(gpu_only=True, large_cases=False)


def files_of(lesson: Lesson) -> dict[str, Path]:
    return {path.name: path for path in (lesson.stub, lesson.solution, lesson.fastest_solution)}


def recorded() -> list[dict[str, str]]:
    return list(csv.DictReader(RECORDED.read_text().splitlines())) if RECORDED.exists() else []


def is_right(lesson: Lesson, path: Path) -> bool:
    """A wrong stub could hang the card."""
    if path != lesson.stub:
        return True
    result = evaluate(lesson, path, Backend.SIM, options=Options(keep_going=True))
    return all(finding.kind == "over-budget" for finding in result.errors)


def record(lessons: list[Lesson]) -> None:
    card = gpu.find_card() or sys.exit("No GPU was found.")
    answers = [(lesson, path) for lesson in lessons for path in files_of(lesson).values()]
    with ThreadPoolExecutor() as pool:
        answers = list(compress(answers, pool.map(lambda answer: is_right(*answer), answers)))
    compile_for_timing(answers, card)
    kept = [row for row in recorded() if all(row["lesson"] != it.name for it in lessons)]
    with RECORDED.open("w", buffering=1) as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerows([COLUMNS, *(row.values() for row in kept)])
        for lesson, path in answers:
            for timed in evaluate(lesson, path, Backend.GPU, options=TIMING).benchmarks:
                table.writerow([lesson.name, timed["name"], path.name, f"{timed['ms']:.4g}"])


def estimates(lesson: Lesson, file: str) -> dict[str, float]:
    result = evaluate(lesson, files_of(lesson)[file], Backend.SIM, options=Options(keep_going=True))
    return {event["name"]: event["cards"]["h100"]["ms"] for event in result.estimates}


def compare(lessons: list[Lesson]) -> int:
    """Returns how many pairs are in the wrong order."""
    pairs = wrong = 0
    for lesson in lessons:
        rows = [row for row in recorded() if row["lesson"] == lesson.name]
        found = {file: estimates(lesson, file) for file in {row["file"] for row in rows}}
        for benchmark in dict.fromkeys(row["benchmark"] for row in rows):
            times = sorted(
                (float(row["ms"]), found[row["file"]][benchmark], row["file"])
                for row in rows
                if row["benchmark"] == benchmark and benchmark in found[row["file"]]
            )
            listed = "; ".join(f"{file} {ms:.3g} ms, estimated {it:.3g}" for ms, it, file in times)
            print(f"{lesson.name}, {benchmark}: {listed or 'no estimate'}", flush=True)
            for faster, slower in combinations(times, 2):
                if slower[0] > DISTINCT * faster[0]:
                    pairs += 1
                    if slower[1] <= faster[1]:
                        wrong += 1
                        print(f"  {faster[2]} and {slower[2]} are in the wrong order")
    print(f"Of {pairs} pairs that differ by more than {DISTINCT}×, {pairs - wrong} are in order.")
    return wrong


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["record", "compare"])
    parser.add_argument("numbers", nargs="*", type=int, help="of lessons; all by default")
    arguments = parser.parse_args()
    chosen = [it for it in all_lessons() if it.number in (arguments.numbers or [it.number])]
    if arguments.action == "record":
        record(chosen)
    else:
        sys.exit(compare(chosen) > 0)
