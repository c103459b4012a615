"""Results and grades that are made up, for the tests of what follows judging."""

from cuda_katas.classroom.answers import Answer, Submission
from cuda_katas.classroom.grades import ClassGrades, Grade, mark_answer
from cuda_katas.classroom.lms import Student
from cuda_katas.classroom.policy import Arrangement, Policy, choose_lessons
from cuda_katas.classroom.scoring import Rubric
from cuda_katas.result import Finding, Result

POINTS = {"correct": 5, "clean": 2, "budget": 3}
(LESSON,) = choose_lessons("1")
POLICY = Policy(lessons=[LESSON], general=Rubric(POINTS))
HANDED_IN = Answer(b"x")


def part(name="", correct=True, clean=True, budget=True):
    return {"name": name, "correct": correct, "clean": clean, "budget": budget}


def judged(*parts, kind=None, **facts):
    result = Result(parts=list(parts), sources={"exercise.cu": "x"})
    result.add([Finding(kind, "", "error", f"a {kind}", facts=facts)] if kind else [])
    return result


def grade(key, result, policy=POLICY, lms_id="", answer=HANDED_IN, timing=None, **given):
    student = Student(key, key.removesuffix(f"_{lms_id}"), lms_id)
    submission = Submission(student, {LESSON.name: answer}, Arrangement(**given))
    return Grade(submission, [mark_answer(policy, submission, LESSON, result, timing)])


def of_class(*grades, policy=POLICY):
    return ClassGrades(policy, list(grades), ["bubblewrap"], [])
