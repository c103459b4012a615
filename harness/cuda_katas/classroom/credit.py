"""What the simulator's verdicts on an answer are worth, next to those on the lesson's stub."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from cuda_katas.result import Result

#: The findings that bear on `correct` and `budget`. Any other error is unclean.
VERDICT_KINDS = ("wrong-result", "not-allowed", "over-budget")
NO_TECHNIQUE = "The budget shows no attempt at the lesson's technique, so the cases do not count."
NOT_COUNTED = "A fault kept the budget from being measured, so the cases count for little."
FROM_THE_STUB = "The stub already does some of this, so the points count from there."


@dataclass(frozen=True)
class Item:
    """One aspect of one part."""

    part: str  #: "" in a lesson of one part.
    aspect: str
    earned: float
    possible: float


@dataclass(frozen=True)
class Shares:
    """How much of one part an answer gets right, each from 0 to 1."""

    correct: float = 0
    clean: float = 0
    budget: float = 0
    #: Whether the counts show the technique. None if a fault kept them from being made.
    has_technique: bool | None = None

    @property
    def by_aspect(self) -> dict[str, float]:
        return {"correct": self.correct, "clean": self.clean, "budget": self.budget}

    def worth(self, points: Mapping[str, float]) -> dict[str, float]:
        """Without the technique nothing, since one fault can leave an attempt with nothing."""
        if self.has_technique or not points["budget"]:
            return {aspect: points[aspect] * share for aspect, share in self.by_aspect.items()}
        nothing = dict.fromkeys(points, 0.0)
        if self.has_technique is None:
            return nothing | {"correct": min(points["correct"], points["budget"]) * self.correct}
        return nothing


def shares(result: Result, name: str) -> Shares:
    """Of the part called `name`."""
    part = next((part for part in result.parts if part["name"] == name), None)
    # The check's verdict on a part cannot know what is found after it, as the program ends.
    errors = {it.kind for it in result.errors if it.facts.get("part", name) == name}
    if not part or "not-allowed" in errors:
        return Shares()
    cases = [case for case in result.cases if case["part"] == name]
    correct = 1.0 if part["correct"] else fmean([case["correct"] for case in cases] or [0])
    clean = correct * (part["clean"] is not False and errors.issubset(VERDICT_KINDS))
    if part["budget"]:
        return Shares(correct, clean, 1, has_technique=True)

    budgets = [budget for budget in result.budgets if budget["part"] == name]
    is_whole = bool(budgets) and all(case["finished"] for case in cases if case["has_budget"])
    if not all(budget["attempted"] for budget in budgets):
        has_technique = False
    elif is_whole:
        has_technique = True
    else:
        return Shares(correct, clean)
    return Shares(correct, clean, fmean(budget["met"] for budget in budgets), has_technique)


def credit(
    result: Result, stub: Result | None, points: Mapping[str, float], weights: Mapping[str, float]
) -> tuple[list[Item], list[str]]:
    """The points of each part, on a scale from the stub at nothing to a pass at all of them.

    Also returns remarks on that for the student.
    """
    total = sum(points.values())
    if not total:
        return [], []
    given = {
        name: sum(shares(stub, name).worth(points).values()) / total if stub else 0.0
        for name in weights
    }
    # A part that is handed out complete is no task. If all are, there is nothing to count from.
    if not (tasks := {name: weight for name, weight in weights.items() if given[name] < 1 - 1e-9}):
        tasks, given = dict(weights), dict.fromkeys(weights, 0.0)

    items, remarks = [], []
    for name, weight in tasks.items():
        met = shares(result, name)
        worth = met.worth(points)
        share = sum(worth.values()) / total
        kept = max(0, share - given[name]) / (1 - given[name]) / share if share else 0
        weight /= sum(tasks.values())
        items += [
            Item(name, aspect, worth[aspect] * kept * weight, possible * weight)
            for aspect, possible in points.items()
            if possible
        ]
        if met.correct and points["budget"] and not met.has_technique:
            remarks.append(NOT_COUNTED if met.has_technique is None else NO_TECHNIQUE)
        if given[name] and 0 < share < 1:
            remarks.append(FROM_THE_STUB)
    return items, list(dict.fromkeys(remarks))
