"""Writing what the instructor takes away."""

import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

from cuda_katas.classroom.feedback_pages import write_pages
from cuda_katas.classroom.gradebook import filled
from cuda_katas.classroom.grades import ClassGrades, Mark
from cuda_katas.classroom.layout import ANSWERS, FEEDBACK, GRADEBOOK, GRADES, RESULTS, SIMILARITY
from cuda_katas.classroom.roster import Roster
from cuda_katas.errors import KataError
from cuda_katas.files import write_whole
from cuda_katas.lessons import ANSWER
from cuda_katas.paths import PACKAGE
from cuda_katas.render.junit import Case, junit_xml
from cuda_katas.setup import packages


def refuse_overlap(out: Path, submissions: Path, gradebook: Path | None) -> None:
    """What we write must neither replace an input nor become one."""
    out = out.resolve()
    if out.is_relative_to(submissions.resolve()):
        raise KataError(f"--out lies in {submissions}, where it would count as a student.")
    ours = [out / name for name in (ANSWERS, RESULTS, FEEDBACK, GRADES, GRADEBOOK)]
    for given in filter(None, (submissions, gradebook)):
        if any(map(given.resolve().is_relative_to, ours)):
            raise KataError(f"grading would write over {given}. Move it, or choose another --out.")


def write_outputs(grades: ClassGrades, out: Path, roster: Roster | None) -> None:
    """What the gradebook gives cause to say is added to the notes of `grades`."""
    write_whole(out / GRADES, grades.to_csv().encode())
    if roster:
        content, notes = filled(roster, grades)
        write_whole(out / GRADEBOOK, content)
        grades.notes.extend(notes)
    elif (out / GRADEBOOK).exists():
        (out / GRADEBOOK).replace(aside := out / RESULTS / f"out-of-date-{GRADEBOOK}")
        grades.notes.append(f"{GRADEBOOK} was out of date, and is now {aside}. Give --gradebook.")
    write_pages(grades, out)


def write_junit(grades: ClassGrades, path: Path) -> None:
    """A suite for each student, with a case for each lesson."""

    def case(mark: Mark) -> Case:
        judged = Case.of(mark.result) if mark.result else Case(mark.lesson.name)
        if mark.review:
            return replace(judged, fault="error", message=mark.review)
        if mark.answer.is_missing:
            return replace(judged, fault="failure", message="not handed in")
        return judged if mark.result else replace(judged, fault="skipped", message=mark.state)

    suites = {it.submission.student.key: [*map(case, it.marks)] for it in grades.grades}
    path.write_bytes(junit_xml(suites))


def write_similarity(grades: ClassGrades, out: Path) -> None:
    submissions = [grade.submission for grade in grades.grades]
    lessons = [
        {
            "name": lesson.name,
            "stub": str(lesson.stub),
            "answers": {
                it.student.key: str(out / ANSWERS / it.slug / lesson.name / ANSWER)
                for it in submissions
                if it.answers[lesson.name].content
            },
        }
        for lesson in grades.policy.lessons
    ]
    request = {"page": str(out / SIMILARITY), "title": grades.policy.title, "lessons": lessons}
    done = subprocess.run(
        [packages.python_with("similarity"), "-P", "-m", "cuda_katas.classroom.similarity"],
        input=json.dumps(request).encode(),
        env=os.environ | {"PYTHONPATH": str(PACKAGE.parent)},
        check=False,
    )
    if done.returncode != 0:
        raise KataError(f"the similarity report failed, as shown above. {out / GRADES} is whole.")
