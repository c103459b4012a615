"""Grading one submission inside Gradescope's container, within its time and memory."""

import json
import multiprocessing
import secrets
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

from cuda_katas import evaluate
from cuda_katas.classroom.intake import find_answers
from cuda_katas.classroom.scoring import reason_for_review
from cuda_katas.classroom.task import Task, judge, scoring_options
from cuda_katas.errors import KataError
from cuda_katas.files import write_whole
from cuda_katas.gradescope.assignment import FILE_NAME, Assignment
from cuda_katas.gradescope.results import days_late, results_json
from cuda_katas.judging.process import MIB, Command, unconfined
from cuda_katas.lessons import Lesson, find_lesson
from cuda_katas.result import Result
from cuda_katas.sandbox import MECHANISMS, build_launcher, choose
from cuda_katas.sandbox.mechanisms import Confinement, OtherUser
from cuda_katas.wording import word

#: Past Gradescope's 10 minutes, or its 768 MB, every lesson's points would be lost.
WALL_SECONDS, MEMORY_BYTES = 540, 560 * MIB
#: Kept back for each lesson still to come, so that an endless answer costs only its own points.
RESERVED_SECONDS = 25


@dataclass(frozen=True)
class _Frugal:
    """A Sandbox for 768 MB. Thrust needs most of that to compile, so tools take turns, uncapped."""

    sandbox: Confinement

    def __call__(self, command: Command) -> Command:
        if command.runner:
            return replace(self.sandbox, memory_bytes=MEMORY_BYTES)(command)
        confined = self.sandbox(command)
        lock = ["flock", "--no-fork", str(self.sandbox.launcher)]
        return replace(confined, argv=[*lock, *confined.argv])


def prepare(root: Path) -> None:
    """Build everything, and fail now, while the instructor watches, if a check does not work."""
    assignment = _assignment(root)
    lessons = [find_lesson(name).for_grading() for name in assignment.rubrics]
    evaluate.prepare(lessons)
    build_launcher()
    for lesson in lessons:
        if cause := reason_for_review(_stub_result(root, assignment, lesson)):
            raise KataError(f"the stub of {lesson.name} cannot be judged: {cause}")


def grade(root: Path) -> None:
    """`root` has Gradescope's layout: source/, submission/, results/ and the metadata."""
    started, assignment = time.monotonic(), _assignment(root)
    lessons = [find_lesson(name).for_grading() for name in assignment.rubrics]
    answers = find_answers(root / "submission", lessons)
    sandbox, isolation = choose(hidden=[root], mechanisms=[*MECHANISMS, OtherUser])
    assert isinstance(sandbox, Confinement)
    options = scoring_options(assignment.time_limit, assignment.instruction_limit, _Frugal(sandbox))
    waiting = [lesson for lesson in lessons if answers[lesson.name].content is not None]
    stubs = {lesson.name: _stub_result(root, assignment, lesson) for lesson in waiting}
    # What this submission's feedback shows of its inputs says nothing of the next one's.
    seed = secrets.randbits(62)
    print(f"The seed is {seed}.")  # Only the staff see this.
    results = {}
    with tempfile.TemporaryDirectory(prefix="kata-") as scratch:
        Path(scratch).chmod(0o711)  # The compiler may run as another user.
        while waiting:
            lesson = waiting.pop(0)
            answer = answers[lesson.name].stage(Path(scratch, lesson.name))
            record = Path(scratch, f"{lesson.name}.json")
            left = WALL_SECONDS - (time.monotonic() - started)
            seconds = max(left - RESERVED_SECONDS * len(waiting), left / (len(waiting) + 1))
            task = Task(lesson, answer, record, seed, options, isolation)
            results[lesson.name] = _judge_within(seconds, task)

    metadata = json.loads((root / "submission_metadata.json").read_bytes())
    report = results_json(assignment, answers, results, stubs, days_late(assignment.late, metadata))
    report["execution_time"] = round(time.monotonic() - started)
    report["extra_data"] = {"isolation": isolation}
    write_whole(root / "results" / "results.json", json.dumps(report, indent=1).encode())


def _stub_result(root: Path, assignment: Assignment, lesson: Lesson) -> Result:
    """It is stored as the image is built."""
    options = scoring_options(assignment.time_limit, assignment.instruction_limit, unconfined)
    record = root / "source" / "stubs" / f"{lesson.name}.json"
    task = Task(lesson, lesson.stub, record, assignment.seed, options, "none")
    if not task.is_done():
        judge(task)
    stored = task.stored()
    assert stored
    return stored.result


def _assignment(root: Path) -> Assignment:
    return Assignment.from_json((root / "source" / FILE_NAME).read_text())


def _judge_within(seconds: float, task: Task) -> Result:
    worker = multiprocessing.get_context("fork").Process(target=judge, args=[task])
    worker.start()
    worker.join(seconds)
    worker.kill()
    worker.join()
    if stored := task.stored():
        return stored.result
    result = Result(lesson=task.lesson.name, source=str(task.answer))
    result.add([word("internal", "autograder", seconds=round(seconds))])
    return result
