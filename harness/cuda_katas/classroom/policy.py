"""The course file: what is graded, what it is worth, and the exceptions for single students."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

from cuda_katas.classroom.scoring import ASPECTS, Rubric
from cuda_katas.classroom.settings import Table
from cuda_katas.errors import KataError
from cuda_katas.lessons import Lesson, all_lessons, find_lesson


@dataclass(frozen=True)
class Arrangement:
    """What the instructor has decided for one student. Lessons go by their folders' names."""

    extension_days: float = 0
    #: Either of these replaces what the download says.
    submitted: datetime | None = None
    days_late: float | None = None
    overrides: Mapping[str, float] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)
    note: str = ""

    def on_top_of(self, team: "Arrangement") -> "Arrangement":
        """For one member of a team that has an arrangement too."""
        return replace(
            team,
            extension_days=max(self.extension_days, team.extension_days),
            submitted=self.submitted or team.submitted,
            days_late=team.days_late if self.days_late is None else self.days_late,
            overrides={**team.overrides, **self.overrides},
            note=self.note or team.note,
        )


@dataclass(frozen=True)
class LateRule:
    due: datetime | None = None
    grace_minutes: float = 0
    percent_per_day: float = 0
    most_percent: float = 100

    def days_late(
        self,
        submitted: datetime | None,
        marked_late: bool,
        given: Arrangement,
        late_by: timedelta | None = None,
    ) -> int:
        """Days begun after the extension. A mark with no time proves one day, and no more."""
        if (submitted := given.submitted or submitted) and self.due:
            late_by = submitted - self.due
        if given.days_late is not None:
            days = given.days_late
        elif late_by is not None:
            days = (late_by - timedelta(minutes=self.grace_minutes)) / timedelta(1)
        else:
            days = int(marked_late)
        return max(0, math.ceil(days - given.extension_days))

    def percent(self, days_late: int) -> float:
        return min(self.most_percent, days_late * self.percent_per_day)


@dataclass(frozen=True)
class Policy:
    title: str = "CUDA Katas"
    lessons: list[Lesson] = field(default_factory=list)
    seed: int | None = None
    time_limit: int | None = None
    instruction_limit: int | None = None
    #: What holds for every lesson. Its points replace those of lesson.toml, aspect by aspect.
    general: Rubric = field(default_factory=lambda: Rubric({}))
    lesson_points: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    lesson_parts: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    against_fastest: bool = False
    late: LateRule = LateRule()
    students: Mapping[str, Arrangement] = field(default_factory=dict)

    def rubric(self, lesson: Lesson) -> Rubric:
        points = {**lesson.points, **self.general.points, **self.lesson_points.get(lesson.name, {})}
        parts = self.lesson_parts.get(lesson.name) or dict.fromkeys(lesson.parts, 1.0)
        return replace(self.general, points=points, parts=parts)

    @property
    def has_speed_points(self) -> bool:
        return any(self.rubric(lesson).points.get("speed") for lesson in self.lessons)

    def speed_reference(self, lesson: Lesson) -> Path:
        return lesson.fastest_solution if self.against_fastest else lesson.solution


def choose_lessons(text: str) -> list[Lesson]:
    """From a list such as "1-3,7,transpose", in the course's order."""
    chosen: list[Lesson] = []
    for item in filter(None, map(str.strip, text.split(","))):
        if span := re.fullmatch(r"(\d+) *[-–] *(\d+)", item):
            first, last = (find_lesson(end).number for end in span.groups())
            if first > last:
                raise KataError(f"the range of lessons {item!r} runs backwards.")
            chosen += [lesson for lesson in all_lessons() if first <= lesson.number <= last]
        else:
            chosen.append(find_lesson(item))
    by_number = {lesson.number: lesson for lesson in chosen}
    return [by_number[number] for number in sorted(by_number)]


def chosen_policy(course: Path | None, lessons: str | None) -> Policy:
    """From the options --course and --lessons. The second replaces the first's list."""
    policy = load_policy(course)
    if lessons is not None:
        policy = replace(policy, lessons=choose_lessons(lessons))
    if not policy.lessons:
        raise KataError("say which lessons to grade, as in --lessons 1-3.")
    return policy


def load_policy(path: Path | None) -> Policy:
    if path is None:
        return Policy()
    top = Table.read(path).only(
        *("title", "lessons", "seed", "time_limit", "instruction_limit"),
        *("points", "lesson", "speed", "late", "student"),
    )
    speed = top.table("speed").only("reference", "no_points_at", "full_points_at")
    if speed.text("reference") not in ("", "solution", "fast"):
        speed.refuse("reference", 'must be "solution" or "fast"')
    lessons, students = top.table("lesson"), top.table("student")
    own = [(_lesson(lessons, name), lessons.table(name)) for name in lessons.names]
    policy = Policy(
        title=top.text("title") or Policy.title,
        lessons=choose_lessons(top.words("lessons")),
        seed=top.whole_number("seed", least=0),
        time_limit=top.whole_number("time_limit", least=1),
        instruction_limit=top.whole_number("instruction_limit", least=1),
        general=_general_rubric(top.table("points"), speed),
        lesson_points={lesson.name: _lesson_points(table) for lesson, table in own},
        lesson_parts={lesson.name: _parts(table, lesson) for lesson, table in own},
        against_fastest=speed.text("reference") == "fast",
        late=_late_rule(top.table("late")),
    )
    tables = {name: _arrangement(students.table(name), policy) for name in students.names}
    return replace(policy, students=tables)


def _lesson(table: Table, name: str) -> Lesson:
    try:
        return find_lesson(name)
    except KataError as error:
        table.refuse(name, f"must name a lesson, but {error}")


def _general_rubric(points: Table, speed: Table) -> Rubric:
    low = speed.number("no_points_at", Rubric.no_speed_at)
    high = speed.number("full_points_at", Rubric.full_speed_at)
    if high <= low:
        speed.refuse("full_points_at", "must be above `no_points_at`")
    return Rubric(points.only(*ASPECTS).numbers(), no_speed_at=low, full_speed_at=high)


def _lesson_points(table: Table) -> dict[str, float]:
    table.only(*ASPECTS, "parts")
    return {name: table.number(name) for name in table.names if name in ASPECTS}


def _parts(table: Table, lesson: Lesson) -> dict[str, float]:
    if "parts" not in table.names:
        return {}
    if not lesson.parts:
        table.refuse("parts", f"cannot be set, since {lesson.name} has no parts")
    weights = table.table("parts").only(*lesson.parts).numbers()
    if not any(weights.values()):
        table.refuse("parts", "must give some part a weight")
    return {name: weights[name] for name in lesson.parts if weights.get(name)}


def _late_rule(table: Table) -> LateRule:
    table.only("due", "grace_minutes", "percent_per_day", "most_percent")
    return LateRule(
        due=table.moment("due"),
        grace_minutes=table.number("grace_minutes", most=1_000_000),
        percent_per_day=table.number("percent_per_day", most=100),
        most_percent=table.number("most_percent", LateRule.most_percent, most=100),
    )


def _arrangement(table: Table, policy: Policy) -> Arrangement:
    dotted = ', and put a name that has a dot in quotes: [student."ada.l"]'
    table.only("extension_days", "submitted", "days_late", "override", "files", "note", hint=dotted)
    if table.moment("submitted") and not policy.late.due:
        table.refuse("submitted", "needs `due` in the table [late]")
    overrides, files = table.table("override"), table.table("files")
    for name in overrides.names:
        if overrides.number(name) > (possible := policy.rubric(_lesson(overrides, name)).possible):
            overrides.refuse(name, f"must be at most {possible:g}, the lesson's points")
    return Arrangement(
        extension_days=table.number("extension_days"),
        submitted=table.moment("submitted"),
        days_late=table.number("days_late") if "days_late" in table.names else None,
        overrides={_lesson(overrides, it).name: overrides.number(it) for it in overrides.names},
        files={_lesson(files, it).name: files.text(it) for it in files.names},
        note=table.text("note"),
    )
