"""The class: those in a download, those of earlier runs, and those whom the course file adds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path

from cuda_katas.classroom.answers import Answer, Submission
from cuda_katas.classroom.arrangements import arrange
from cuda_katas.classroom.intake import open_download
from cuda_katas.classroom.lms import Student
from cuda_katas.classroom.policy import Arrangement
from cuda_katas.classroom.roster import Roster
from cuda_katas.files import digest
from cuda_katas.lessons import Lesson
from cuda_katas.pictures.phrases import plural

NOT_SOUGHT = Answer(problem="the student is from an earlier run, which graded other lessons")


@dataclass(frozen=True)
class Intake:
    submissions: list[Submission]  #: Each with an answer for every lesson being graded.
    notes: list[str]  #: What the instructor should know, and no grade shows.
    #: For the ledger: all that has been handed in, by the student's key.
    handed_in: Mapping[str, Submission] = field(default_factory=dict)
    carried: int = 0  #: How many students come from earlier runs alone.


def read_class(
    source: Path,
    lessons: Sequence[Lesson],
    tables: Mapping[str, Arrangement],
    earlier: Mapping[str, Submission] | None = None,
    roster: Roster | None = None,
) -> Intake:
    handed_in, names = dict(earlier or {}), [lesson.name for lesson in lessons]
    with open_download(source, lessons) as download:
        notes = download.notes
        carried = [
            it.student
            for it in handed_in.values()
            if it.student not in download.uploads and not it.answers.keys().isdisjoint(names)
        ]
        arranged = arrange(tables, [*download.uploads, *carried], roster)
        for student in download.uploads:
            chosen = arranged.by_student.get(student, Arrangement()).files
            answers = download.answers(student, chosen)
            before = handed_in[student.key].answers if student.key in handed_in else {}
            merged = _merged(
                before, answers, digest(str(source.resolve())), _late_by(student, roster)
            )
            if kept := [name for name in names if merged[name].is_work > answers[name].is_work]:
                notes.append(f"{student.key} keeps an earlier answer to {', '.join(kept)}.")
            handed_in[student.key] = Submission(student, merged)
    for student in carried:
        before, late_by = handed_in[student.key].answers, _late_by(student, roster)
        answers = {name: _no_later_than(answer, late_by) for name, answer in before.items()}
        handed_in[student.key] = replace(handed_in[student.key], answers=answers)

    def enrolled(student: Student, upload: Student | None) -> Submission:
        submission = handed_in[upload.key] if upload else Submission(student, {})
        answers = {
            it: submission.answers.get(it, NOT_SOUGHT if upload else Answer()) for it in names
        }
        arrangement = arranged.by_student.get(student, Arrangement())
        if upload and (team := arranged.by_student.get(upload)):
            arrangement = arrangement.on_top_of(team)
        status = submission.kept_status if submission.answers.keys() == set(names) else ""
        return Submission(student, answers, arrangement, status)

    uploads = {it: it for it in [*download.uploads, *carried]} | arranged.added
    ordered = sorted(uploads, key=lambda it: (it.key.casefold(), it.key))
    if carried:
        notes.append(f"Kept {plural(len(carried), 'student')} from earlier runs into this folder.")
    submissions = [enrolled(student, uploads[student]) for student in ordered]
    return Intake(submissions, notes + arranged.notes, handed_in, len(carried))


def _late_by(student: Student, roster: Roster | None) -> timedelta | None:
    members = roster.team(student) or roster.rows_of(student) if roster else []
    return min((it.late_by for it in members if it.late_by is not None), default=None)


def _merged(
    before: Mapping[str, Answer],
    now: Mapping[str, Answer],
    download: str,
    late_by: timedelta | None,
) -> dict[str, Answer]:
    """A download that has changed replaces what it had before. Another adds to it."""
    merged = dict(before)
    for name, answer in now.items():
        old = before.get(name, Answer())
        if old.download == download or not old.is_work or answer.replaces(old):
            is_same = late_by is None and answer.files == old.files
            late = old.late_by if is_same else late_by
            merged[name] = replace(answer, late_by=late, download=download)
    return merged


def _no_later_than(answer: Answer, late_by: timedelta | None) -> Answer:
    """The worksheet may speak of a later upload than this, or of an extension granted since."""
    known = [it for it in (answer.late_by, late_by) if it is not None]
    return replace(answer, late_by=min(known, default=None))
