"""How far a student has come, kept in their workspace."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

from cuda_katas.errors import KataError
from cuda_katas.files import digest, locked, text_of, write_whole
from cuda_katas.lessons import Lesson
from cuda_katas.pictures.speed import Timing, comparisons
from cuda_katas.result import Outcome, Record, Result
from cuda_katas.student.workspace import Workspace

FORMAT = 1
#: For each benchmark and card. The second is the time to beat while the first is being looked at.
KEPT_BESTS = 2


@dataclass(frozen=True)
class Fault:
    """What a hint needs to know of a finding."""

    kind: str
    variant: str
    message: str
    line: int | None


@dataclass
class Standing:
    """In one lesson."""

    passed: bool = False  #: At some time since the last reset: an experiment does not undo it.
    outcome: str | None = None  #: Of the last check.
    checked: str | None = None  #: A digest of the text that it judged.
    fault: Fault | None = None  #: Its first error.
    stage: int = 0  #: How many of the lesson's staged hints have been shown.
    explained: list[str] = field(default_factory=list)  #: Which of its `finding_hints` have.
    bests: list[Timing] = field(default_factory=list)  #: By benchmark and card, fastest first.

    @classmethod
    def from_record(cls, record: Record) -> Self:
        fault = record["fault"] and Fault(**record["fault"])
        bests = [Timing(**best) for best in record["bests"]]
        outcome = record["outcome"] and Outcome(record["outcome"]).value
        return replace(cls(**record), outcome=outcome, fault=fault, bests=bests)

    def is_about(self, answer: Path) -> bool:
        """Whether the last check judged the file as it is now."""
        return answer.is_file() and self.checked == digest(text_of(answer))

    def time_to_beat(self, timing: Timing) -> float | None:
        """The best of the other times for the same benchmark on the same card."""
        rivals = (best.ms for best in self.bests if _contest(best) == _contest(timing))
        return min((ms for ms in rivals if ms != timing.ms), default=None)

    def note(self, result: Result) -> None:
        self.outcome = result.outcome.value
        self.checked = digest(result.sources.get(Path(result.source).name))
        self.fault = None
        for error in result.errors[:1]:
            line = error.locations[0].line if error.locations else None
            self.fault = Fault(error.kind, error.variant, error.message, line)
        if result.passed:
            self.passed = True
            timings = (comparison.yours for comparison in comparisons(result))
            self.bests = _fastest([*self.bests, *(it for it in timings if not it.doubts)])


@dataclass
class Progress:
    current: str | None = None  #: The lesson that was last worked on.
    lessons: dict[str, Standing] = field(default_factory=dict)

    def of(self, lesson: Lesson) -> Standing:
        return self.lessons.setdefault(lesson.name, Standing())

    def current_among(self, lessons: Sequence[Lesson]) -> Lesson:
        return next((lesson for lesson in lessons if lesson.name == self.current), lessons[0])

    def open_among(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        """Still to pass, with their needs met. A pass vouches for the lessons that it needed."""
        known: set[int] = set()
        for lesson in reversed(lessons):
            if self.of(lesson).passed or lesson.number in known:
                known |= {lesson.number, *lesson.needs}
        return [it for it in lessons if not self.of(it).passed and known.issuperset(it.needs)]

    def next_to_pass(self, lessons: Sequence[Lesson], start: Lesson) -> Lesson | None:
        """`start` itself, or an open lesson: after it, in its track first, or else before it."""
        if not self.of(start).passed:
            return start
        return min(
            self.open_among(lessons),
            key=lambda lesson: 2 if lesson.number < start.number else lesson.track != start.track,
            default=None,
        )


def load(workspace: Workspace) -> Progress:
    path = _file(workspace)
    try:
        record = json.loads(path.read_text("utf-8-sig"))
        if record["format"] > FORMAT:
            raise KataError(f"{path} was written by a newer kata. Upgrade this one.")
        lessons = {name: Standing.from_record(item) for name, item in record["lessons"].items()}
        return Progress(record["current"], lessons)
    except FileNotFoundError:
        return Progress()
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise KataError(
            f"{path} is damaged. Delete it, and `kata check --all` finds your passes again."
        ) from error


@contextmanager
def updating(workspace: Workspace) -> Iterator[Progress]:
    """Read, change and store, with other terminals kept out. It is stored whole or not at all."""
    path = _file(workspace)
    with locked(path.with_suffix(".lock"), "saving your progress"):
        progress = load(workspace)
        yield progress
        write_whole(path, json.dumps({"format": FORMAT, **asdict(progress)}, indent=1).encode())


def record(workspace: Workspace, lesson: Lesson, result: Result, move: bool = True) -> None:
    """Store the verdict on the student's own answer, and make its lesson the current one.

    A verdict holds even if it cannot be stored, so that is only noted on it.
    """
    try:
        with updating(workspace) as progress:
            progress.of(lesson).note(result)
            if move:
                progress.current = lesson.name
    except (OSError, KataError) as error:
        result.notes.append(f"Your progress was not saved: {error}")


def start_again(workspace: Workspace, lesson: Lesson) -> Path | None:
    """Restore the stub, and forget all but the personal bests. Returns the backup, if any."""
    with updating(workspace) as progress:
        backup = workspace.reset(lesson)
        progress.lessons[lesson.name] = Standing(bests=progress.of(lesson).bests)
    return backup


def _file(workspace: Workspace) -> Path:
    return workspace.root / ".progress" / "progress.json"


def _contest(timing: Timing) -> tuple[str, str, bool]:
    """An estimate never competes with a measurement, nor one card with another."""
    return timing.benchmark, timing.gpu_name, timing.measured


def _fastest(timings: Iterable[Timing]) -> list[Timing]:
    groups: dict[tuple[str, str, bool], list[Timing]] = {}
    for timing in dict.fromkeys(timings):
        groups.setdefault(_contest(timing), []).append(timing)
    ranked = (sorted(group, key=lambda timing: timing.ms) for group in groups.values())
    return [timing for group in ranked for timing in group[:KEPT_BESTS]]
