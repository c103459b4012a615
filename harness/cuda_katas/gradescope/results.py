"""Gradescope's results.json: one test for each lesson."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from cuda_katas.classroom.answers import Answer
from cuda_katas.classroom.grades import format_points
from cuda_katas.classroom.hidden import for_students
from cuda_katas.classroom.policy import Arrangement, LateRule
from cuda_katas.classroom.scoring import Rubric, score
from cuda_katas.gradescope.assignment import Assignment
from cuda_katas.pictures.phrases import plural
from cuda_katas.render.transcript import transcript
from cuda_katas.result import Record, Result


def days_late(rule: LateRule, metadata: Record) -> int:
    """A student with an extension has an assignment of their own. A group gets its latest date."""
    assignments = [user.get("assignment") or metadata["assignment"] for user in metadata["users"]]
    dates = [it["due_date"] for it in assignments or [metadata["assignment"]]]
    rule = replace(rule, due=max(map(datetime.fromisoformat, filter(None, dates)), default=None))
    return rule.days_late(datetime.fromisoformat(metadata["created_at"]), False, Arrangement())


def results_json(
    assignment: Assignment,
    answers: Mapping[str, Answer],
    results: Mapping[str, Result],
    stubs: Mapping[str, Result],
    days: int,
) -> Record:
    penalty = assignment.late.percent(days)
    tests = [
        _test(name, rubric, answers[name], results.get(name), stubs.get(name), penalty)
        for name, rubric in assignment.rubrics.items()
    ]
    remarks = [f"{plural(days, 'day')} late: {format_points(penalty)}% off."] if penalty else []
    if unscored := [test["name"] for test in tests if "score" not in test]:
        remarks.append(f"This total is not final. It leaves out {', '.join(unscored)}.")
    return {
        "score": round(sum(test.get("score", 0) for test in tests), 2),
        "output": "\n".join(remarks),
        # Gradescope would otherwise read <<<blocks, threads>>> as HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def _test(
    name: str,
    rubric: Rubric,
    answer: Answer,
    result: Result | None,
    stub: Result | None,
    penalty: float,
) -> Record:
    marked = score(result, rubric, result if answer.is_stub else stub) if result else None
    details = transcript(for_students(result)) if result else ""
    if review := answer.review(marked):
        return {
            "name": f"{name} (needs review)",
            "status": "failed",
            "tags": ["review"],
            "output": f"This is not a zero, and a person must decide: {review}\n\n{details}",
        }
    lines = [
        f"{item.part} {item.aspect}: {format_points(item.earned)} of {format_points(item.possible)}"
        for item in (marked.items if marked else [])
    ]
    points = "\n".join(line.strip() for line in [*lines, *(marked.remarks if marked else ())])
    return {
        "name": name,
        "score": marked.after_penalty(penalty) if marked else 0,
        "max_score": rubric.possible,
        "status": "passed" if result and result.passed else "failed",
        "output": f"{points}\n\n{details}" if result else f"There is no {name}/exercise.cu.",
    }
