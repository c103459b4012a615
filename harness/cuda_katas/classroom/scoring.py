"""From a result to points. Nothing here reads a file or a clock."""

import signal
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean

from cuda_katas.result import Finding, Outcome, Result

SIMULATED_ASPECTS = ("correct", "clean", "budget")
ASPECTS = (*SIMULATED_ASPECTS, "speed")
#: The findings that bear on `correct` and `budget`. Any other error is unclean.
VERDICT_KINDS = ("wrong-result", "not-allowed", "over-budget")


@dataclass(frozen=True)
class Rubric:
    """What one lesson is worth."""

    points: Mapping[str, float]  #: By aspect, as in lesson.toml.
    #: Each part's weight. Empty weighs them equally.
    parts: Mapping[str, float] = field(default_factory=dict)
    #: Shares of the reference's speed, between which the speed points rise in a line.
    no_speed_at: float = 0.0
    full_speed_at: float = 0.9

    @property
    def possible(self) -> float:
        return sum(self.points.values())


@dataclass(frozen=True)
class Timing:
    """An answer and the reference solution, both run on one GPU."""

    answer: Result
    reference: Result

    def ratios(self, part: str | None = None) -> dict[str, float]:
        """The answer's speed over the reference's, by benchmark; 0 where it was not right."""
        wrong = {it["name"] for it in self.answer.parts if not (it["correct"] and it["clean"])}
        times = {it["name"]: it["ms"] for it in self.answer.benchmarks if it["part"] not in wrong}
        return {
            it["name"]: it["ms"] / times[it["name"]] if times.get(it["name"]) else 0.0
            for it in self.reference.benchmarks
            if part in (None, it["part"])
        }


@dataclass(frozen=True)
class Item:
    """One aspect of one part."""

    part: str  #: "" in a lesson of one part.
    aspect: str
    earned: float
    possible: float


@dataclass(frozen=True)
class Score:
    items: list[Item]
    #: Why a person must decide. The items then hold only what is certain so far.
    review: str = ""
    #: It may yet earn speed points, once a GPU has timed it.
    awaits_timing: bool = False

    @property
    def earned(self) -> float:
        return round(sum(item.earned for item in self.items), 2)

    def after_penalty(self, percent: float) -> float:
        return round(self.earned * (1 - percent / 100), 2)


def score(result: Result, rubric: Rubric, timing: Timing | None = None) -> Score:
    """`result` is the simulator's, judged with `keep_going`."""
    weights = rubric.parts or {part["name"]: 1.0 for part in result.parts} or {"": 1.0}
    items = [
        Item(part, aspect, possible * (aspect in aspects_met(result, part)), possible)
        for part, weight in weights.items()
        for aspect in SIMULATED_ASPECTS
        if (possible := rubric.points.get(aspect, 0) * weight / sum(weights.values()))
    ]
    review = reason_for_review(result)
    if not (speed := rubric.points.get("speed", 0)):
        return Score(items, review)

    passed = passed_parts(result)
    credit = _speed_credit(timing, passed, rubric) if timing and passed else 0
    items.append(Item("", "speed", speed * credit, speed))
    if timing and passed:
        review = review or _reason_to_doubt(timing)
    return Score(items, review, awaits_timing=bool(passed) and timing is None)


def aspects_met(result: Result, name: str) -> set[str]:
    """Wrong output earns nothing, since an empty function is clean and within any budget."""
    part = next((part for part in result.parts if part["name"] == name), None)
    if not part or not part["correct"]:
        return set()
    met = {aspect for aspect in SIMULATED_ASPECTS if part[aspect]}
    # The check's verdict on a part cannot know what is found after it, as the program ends.
    if any(it.kind not in VERDICT_KINDS and it.facts.get("part") == name for it in result.errors):
        met.discard("clean")
    return met


def passed_parts(result: Result) -> list[str]:
    """Only these go to a GPU: what the simulator failed could hang the card."""
    names = [part["name"] for part in result.parts]
    return [name for name in names if aspects_met(result, name) == set(SIMULATED_ASPECTS)]


def reason_for_review(result: Result) -> str:
    """Why this result says nothing sure of the answer, or "" if it does."""
    for finding in result.errors:
        if finding.kind in ("unsupported", "internal"):
            return finding.message
        if _is_outside_kill(finding):
            return "something else killed the program, perhaps for lack of memory"
    return ""


def is_settled(result: Result) -> bool:
    """False where the machine was at fault, so that another try may do better."""
    return result.outcome is not Outcome.ERROR and not any(map(_is_outside_kill, result.errors))


def _is_outside_kill(finding: Finding) -> bool:
    status = finding.facts.get("status")
    return finding.kind == "crash" and status in (-signal.SIGKILL, -signal.SIGTERM)


def _speed_credit(timing: Timing, parts: list[str], rubric: Rubric) -> float:
    """From 0 to 1. Each benchmark counts equally."""
    earned = {name: ratio for part in parts for name, ratio in timing.ratios(part).items()}
    span = rubric.full_speed_at - rubric.no_speed_at
    credits = [(earned.get(name, 0) - rubric.no_speed_at) / span for name in timing.ratios()]
    return fmean(min(1, max(0, credit)) for credit in credits) if credits else 0


def _reason_to_doubt(timing: Timing) -> str:
    if not timing.reference.passed:
        return f"the reference solution failed on the GPU: {timing.reference.errors[0].message}"
    if not timing.reference.benchmarks:
        return "the lesson has speed points but no benchmark"
    return reason_for_review(timing.answer)
