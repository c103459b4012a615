"""A race as two steps, and what comes of taking them in either order."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from cuda_katas.result import Finding, Location
from cuda_katas.schema import Fact

_BARRIER = re.compile(r"\s*__syncthreads\w*\(")


@dataclass(frozen=True)
class Side:
    role: str  #: "first" or "second".
    who: str
    block: Fact | None
    action: str
    place: Location


@dataclass(frozen=True)
class Race:
    first: Side
    second: Side
    gap: str  #: What is missing between the two.
    in_one_block: bool
    reads_a_copy: bool = False  #: The first step is an asynchronous copy, and the second reads it.


def race_of(finding: Finding) -> Race | None:
    """None unless both steps lie in the student's files."""
    facts = finding.facts
    places = {role: place for place in finding.locations for role in (place.role, place.also)}
    if finding.kind != "race" or not {"first", "second"} <= places.keys():
        return None
    in_streams = "first_thread" not in facts or finding.variant == "children"

    def side(role: str, stream: str) -> Side:
        action = str(facts.get(f"{role}_action", "touches"))
        if in_streams or f"{role}_thread" not in facts:
            return Side(role, stream, None, action, places[role])
        thread = f"thread {facts[f'{role}_thread']}"
        return Side(role, thread, facts.get(f"{role}_block"), action, places[role])

    if finding.variant in ("before-child", "after-child"):
        sides = side("first", "the parent"), side("second", "its child")
        return Race(*sides, "the launch does not order them", in_one_block=False)
    first, second = side("first", "one stream"), side("second", "the other stream")
    if in_streams:
        return Race(first, second, "no event or wait orders them", in_one_block=False)
    if first.block != second.block:
        return Race(first, second, "no barrier reaches across blocks", in_one_block=False)
    return Race(
        first, second, "no barrier here", in_one_block=True, reads_a_copy="first_means" in facts
    )


def outcome(earlier: Side, later: Side) -> str:
    if earlier.action == "reads":
        return "The read gets the old value."
    if later.action == "reads":
        return "The read gets the new value."
    return f"The value written at the top is {'lost' if later.action == 'writes' else 'updated'}."


def seeming_barrier(race: Race, sources: Mapping[str, str]) -> str:
    """A student who sees a barrier between the two lines would otherwise doubt the finding."""
    if race.reads_a_copy:
        return (
            "this write is an asynchronous copy, which is complete only at its own thread's wait. "
            "The barrier must come after that wait."
        )
    one, other = race.first.place, race.second.place
    if not race.in_one_block or one.file != other.file:
        return ""
    top, bottom = sorted([one.line, other.line])
    between = enumerate(sources.get(one.file, "").split("\n")[top : bottom - 1], top + 1)
    for number, text in between:
        if _BARRIER.match(text):
            return (
                f"the barrier at line {number} does not separate these two steps. In a loop, one "
                "thread can start the next round while another is still finishing this one."
            )
    return ""
