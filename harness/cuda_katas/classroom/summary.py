"""What the class page shows: spreads, the commonest findings, and who leads."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

from cuda_katas.classroom.grades import ClassGrades, Grade, Mark
from cuda_katas.result import Finding

BINS, COMMONEST, LEADERS = 11, 5, 10


@dataclass(frozen=True)
class Spread:
    """Of the points that are known."""

    possible: float
    #: How many lie in each tenth of the points possible; last, how many have them all.
    bins: list[int]
    mean: float | None
    median: float | None


@dataclass(frozen=True)
class CommonFinding:
    example: Finding
    students: int


@dataclass(frozen=True)
class Place:
    rank: int  #: Equal values share one.
    grade: Grade
    value: float


@dataclass(frozen=True)
class Board:
    title: str
    places: list[Place]
    more: int  #: How many others tie with the last that is shown.
    reference_ms: float | None = None


def spread(points: Sequence[float | None], possible: float) -> Spread:
    known = [it for it in points if it is not None]
    tenths = Counter(min(10, math.floor(round(10 * it / (possible or 1), 6))) for it in known)
    middle = (fmean(known), median(known)) if known else (None, None)
    return Spread(possible, [tenths[index] for index in range(BINS)], *middle)


def commonest_findings(marks: Sequence[Mark]) -> list[CommonFinding]:
    """Each answer counts once, for its first error: the rest often follow from that."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for mark in marks:
        for finding in mark.result.errors[:1] if mark.result else ():
            groups.setdefault((finding.kind, finding.variant), []).append(finding)
    common = [CommonFinding(_typical(group), len(group)) for group in groups.values()]
    return sorted(common, key=lambda it: -it.students)[:COMMONEST]


def points_board(grades: ClassGrades) -> Board:
    totals = [(grade, grade.total) for grade in grades.grades if grade.total]
    return Board("Points", *_ranked(sorted(totals, key=lambda it: -it[1])))


def speed_boards(grades: ClassGrades) -> list[Board]:
    """One for each benchmark and kind of GPU, since times on different cards do not compare."""
    times: dict[str, list[tuple[Grade, float]]] = {}
    references: dict[str, float] = {}
    for grade in grades.grades:
        for timing in filter(None, (mark.timing for mark in grade.marks)):
            ratios, device = timing.ratios(), timing.reference.device
            card = device["name"] if device else None
            for benchmark in timing.reference.benchmarks:
                if ratio := ratios[benchmark["name"]]:
                    title = f"{benchmark['name']} on {card}"
                    times.setdefault(title, []).append((grade, benchmark["ms"] / ratio))
                    references[title] = benchmark["ms"]
    return [
        Board(title, *_ranked(sorted(entries, key=lambda it: it[1])), references[title])
        for title, entries in times.items()
    ]


def _typical(findings: Sequence[Finding]) -> Finding:
    messages = Counter(finding.message for finding in findings)
    return max(findings, key=lambda finding: messages[finding.message])


def _ranked(best_first: Sequence[tuple[Grade, float]]) -> tuple[list[Place], int]:
    values = [value for _, value in best_first]
    places = [Place(values.index(value) + 1, it, value) for it, value in best_first[:LEADERS]]
    return places, values[LEADERS:].count(places[-1].value) if places else 0
