"""Choosing the next hint: one for the student's last finding, or else one stage further."""

from dataclasses import dataclass

from cuda_katas.lessons import Lesson
from cuda_katas.student import progress
from cuda_katas.student.progress import Fault
from cuda_katas.student.workspace import Workspace


@dataclass(frozen=True)
class Hint:
    fault: Fault | None  #: What the last check found.
    advice: str | None  #: On that.
    stages: list[str]  #: The lesson's hints, as far as they have been asked for.
    is_advice_new: bool  #: If so, no stage was added.


def take_hint(workspace: Workspace, lesson: Lesson) -> Hint:
    with progress.updating(workspace) as state:
        standing = state.of(lesson)
        # Advice on a finding speaks of code that the student wrote. The stages start from the stub.
        key = _advice_key(lesson, standing.fault) if workspace.is_started(lesson) else None
        is_new = key is not None and key not in standing.explained
        if key and is_new:
            standing.explained.append(key)
        else:
            standing.stage = min(standing.stage + 1, len(lesson.hints))
    advice = lesson.finding_hints[key] if key else None
    return Hint(standing.fault, advice, lesson.hints[: standing.stage], is_new)


def _advice_key(lesson: Lesson, fault: Fault | None) -> str | None:
    keys = [f"{fault.kind}.{fault.variant}", fault.kind] if fault else []
    return next((key for key in keys if key in lesson.finding_hints), None)
