"""The unit of work in grading: one answer, judged once, on this machine or on another."""

import os
import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from cuda_katas import gpu
from cuda_katas.classroom import store
from cuda_katas.classroom.scoring import is_noisy, is_settled
from cuda_katas.errors import KataError
from cuda_katas.evaluate import DEFAULT_SEED, Backend, Options, evaluate
from cuda_katas.files import digest, files_under, fingerprint
from cuda_katas.judging.process import Sandbox
from cuda_katas.lessons import Lesson
from cuda_katas.paths import PACKAGE, core_count
from cuda_katas.result import Result
from cuda_katas.setup import harness
from cuda_katas.wording import word


@dataclass(frozen=True)
class Task:
    """It can be pickled if its sandbox can. Its paths are absolute."""

    lesson: Lesson
    answer: Path  #: Alone with its headers, since it can include whatever lies beside it.
    record: Path  #: Where `judge` stores the result.
    seed: int
    options: Options
    isolation: str  #: The sandbox's name, for the record.
    #: The solution to time it against, on a GPU. None judges it on the simulator.
    reference: Path | None = None

    @property
    def needs_gpu(self) -> bool:
        return self.reference is not None

    @cached_property
    def key(self) -> str:
        """Names no path and no machine, so that the results can move to one with a GPU."""
        is_ours = self.answer.parent in (self.lesson.folder, self.lesson.solutions)
        beside = self.answer.parent.glob("*.cuh") if is_ours else files_under(self.answer.parent)
        files = [self.answer, *sorted(beside), *self.lesson.check_files]
        files += filter(None, [self.reference])
        contents = [(file.name, file.read_bytes()) for file in files if file.name != "lesson.toml"]
        options = self.options
        limits = (options.parts, options.time_limit, options.instruction_budget)
        return digest(contents, self.lesson.libraries, self.seed, limits, _version())

    def stored(self) -> store.Stored | None:
        return store.load(self.record, self.key)

    def is_done(self) -> bool:
        stored = self.stored()
        if stored is None or not is_settled(stored.result) or is_noisy(stored.result):
            return False
        return stored.reference is None or stored.reference.passed


@cache
def _version() -> str:
    """Changes when kata does, since any change may change a verdict."""
    return digest(harness.sources_stamp(), fingerprint(files_under(PACKAGE, skip=["course"])))


#: Calls `judge` on each task, and yields each as it ends. The tasks of one call all need a GPU,
#: or none does; those that do must have it to themselves.
Executor = Callable[[Sequence[Task]], Iterator[Task]]


def scoring_options(
    time_limit: int | None, instruction_limit: int | None, sandbox: Sandbox
) -> Options:
    """For the simulator run that an answer's points come from."""
    return Options(
        keep_going=True,
        estimates=False,
        time_limit=time_limit,
        instruction_budget=instruction_limit,
        sandbox=sandbox,
    )


def judge(task: Task) -> None:
    """Evaluate the answer and store the result. A fault of ours is stored as one, not raised."""
    reference = _time_reference(task, task.reference) if task.reference else None
    store.save(task.record, task.key, store.Stored(_evaluate(task), task.isolation, reference))


def run_here(tasks: Sequence[Task], jobs: int | None = None) -> Iterator[Task]:
    """An Executor. Threads are enough, since nvcc and the answers are processes."""
    workers = 1 if any(task.needs_gpu for task in tasks) else jobs or core_count()
    pool = ThreadPoolExecutor(workers)
    try:
        futures = {pool.submit(judge, task): task for task in tasks}
        for future in as_completed(futures):
            future.result()
            yield futures[future]
    finally:
        pool.shutdown(cancel_futures=True)


def _evaluate(task: Task) -> Result:
    backend = Backend.GPU if task.needs_gpu else Backend.SIM
    try:
        return evaluate(task.lesson, task.answer, backend, task.seed, task.options)
    except Exception as error:  # One answer must not end the run for the rest of the class.
        result = Result(lesson=task.lesson.name, source=str(task.answer), seed=task.seed)
        text = str(error) if isinstance(error, KataError) else repr(error)
        result.add([word("internal", "check", text=text)])
        return result


def _time_reference(task: Task, solution: Path) -> Result:
    """Once for each card. The time is kept beside the folders of the students' results."""
    card = digest(platform.node(), os.environ.get("CUDA_VISIBLE_DEVICES"), gpu.find_card())
    record = task.record.parents[1] / ".reference" / f"{task.lesson.name}.{card[:8]}.json"
    options = replace(task.options, parts=())
    own = replace(task, answer=solution, record=record, seed=DEFAULT_SEED, options=options)
    if (stored := own.stored()) and stored.result.passed and not is_noisy(stored.result):
        return stored.result
    result = _evaluate(own)
    result.sources = {}  # The time is copied into every student's record; the solution is not.
    store.save(record, own.key, store.Stored(result, task.isolation))
    return result
