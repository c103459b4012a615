"""The one function that judges an answer to a lesson."""

import copy
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from cuda_katas import gpu
from cuda_katas.errors import KataError
from cuda_katas.files import digest, files_under, stamp
from cuda_katas.judging import cache, judge, rules, target
from cuda_katas.judging.compiler import Compiler, Unit
from cuda_katas.judging.linker import Linker
from cuda_katas.judging.pipeline import Launch, Pipeline, host_seconds
from cuda_katas.judging.process import MIB, WALL_FACTOR, Limits, Sandbox, unconfined
from cuda_katas.judging.source import Source, staged_ending
from cuda_katas.lessons import Lesson
from cuda_katas.paths import PACKAGE, core_count
from cuda_katas.result import Finding, Outcome, Record, Result
from cuda_katas.setup import harness, proof
from cuda_katas.setup.harness import Toolchain
from cuda_katas.tracing.records import Question
from cuda_katas.tracing.short_form import add_short_forms, part_of

DEFAULT_SEED = 1
SIMULATOR_SECONDS, GPU_SECONDS = 30, 300
SIMULATOR_MEMORY_BYTES = 4096 * MIB
UNJUDGED = ("internal", "unsupported")


class Backend(StrEnum):
    AUTO = "auto"  #: The simulator, and then a GPU if there is one.
    SIM = "sim"
    GPU = "gpu"  #: As AUTO, but it is an error to have no GPU.


@dataclass(frozen=True)
class Options:
    #: Go on after a finding, so that each case and each budget can be scored.
    keep_going: bool = False
    parts: tuple[str, ...] = ()  #: Empty means all.
    #: Skip the simulator, and so the budgets: for timing an answer that has already passed.
    gpu_only: bool = False
    large_cases: bool = True  #: Run those that only a GPU can.
    estimates: bool = True  #: Run the cases that only feed an estimate of speed.
    ungraded_benchmarks: bool = True  #: Run the benchmarks that earn no points too.
    time_limit: int | None = None  #: Seconds of processor time for each backend.
    instruction_budget: int | None = None
    sandbox: Sandbox = unconfined
    case: str | None = None  #: Only those with this in their names.
    question: Question | None = None  #: Trace the first of them that can answer it.


def prepare(lessons: Sequence[Lesson], for_gpu: bool = False) -> Toolchain:
    """Build what these lessons need. `evaluate` does so itself, but one lesson at a time."""
    backend = ["kata_sim", "kata_runner", "kata_check_gpu"] if for_gpu else [*harness.JUDGE]
    if unchecked := next((lesson for lesson in lessons if not lesson.has_check), None):
        raise KataError(
            f"{unchecked.name} comes without its check, and is judged only when it is graded. "
            "Try your code with `kata run`, and hand it in with `kata submit`."
        )
    checks = {lesson.check_target: lesson.check_files for lesson in lessons}
    return harness.build({target: [] for target in backend} | checks)


def needs_hopper(lesson: Lesson, path: Path) -> bool:
    return target.is_for_hopper(lesson, Source.of_answer(path, lesson.folder).content)


def beyond_card(card: gpu.Card, lesson: Lesson, path: Path) -> str | None:
    """Why the card cannot run that answer, if it lacks the instructions."""
    return card.lack(needs_hopper(lesson, path), lesson.needs_ampere)


def compile_for_timing(answers: Sequence[tuple[Lesson, Path]], card: gpu.Card) -> None:
    """Fill the cache on every core, since the timed runs must go one at a time."""
    toolchain = prepare([lesson for lesson, _ in answers], for_gpu=True)

    def fill_cache(lesson: Lesson, path: Path) -> None:
        compiler = Compiler(toolchain, card.target(toolchain.nvcc, needs_hopper(lesson, path)))
        compiler.compile(Source.of_answer(path, lesson.folder))
        baseline = [compiler.compile(source) for source in _baseline(lesson)]
        if (units := [it for it in baseline if isinstance(it, Unit)]) == baseline:
            judge.build(toolchain, lesson, for_gpu=True, baseline=units)

    with ThreadPoolExecutor(core_count()) as pool:
        list(pool.map(lambda answer: fill_cache(*answer), answers))


def _baseline(lesson: Lesson) -> list[Source]:
    path = lesson.folder / "baseline.cu"
    return [Source.of_answer(path, lesson.folder)] if path.exists() else []


def evaluate(
    lesson: Lesson,
    path: Path,
    backend: Backend = Backend.AUTO,
    seed: int = DEFAULT_SEED,
    options: Options = Options(),
) -> Result:
    """Judge the file at `path`. Raises KataError only if the set-up or the path is at fault."""
    if options.sandbox is unconfined:
        source = Source.of_answer(path, lesson.folder)
    else:
        source = Source.of_submission(path, lesson.headers)
    card = None if backend is Backend.SIM else gpu.find_card()
    if backend is Backend.GPU and card is None:
        raise KataError("no GPU was found. `kata doctor` says more.")
    job = _Job(lesson, source, seed, options)
    result = job.blank_result() if options.gpu_only else job.simulate()

    # What the simulator could not run may still be tried. What it failed could hang the card.
    if not card or result.outcome not in (Outcome.PASSED, Outcome.UNSUPPORTED):
        return result
    try:
        on_card = job.add_gpu(card, result)
    except (KataError, OSError) as error:
        if backend is Backend.GPU:
            raise KataError(f"the GPU cannot be used: {error}") from error
        result.notes.append(f"The GPU was not used: {error}")
        return result
    # Nor is the simulator's verdict lost to a run on the card that could not be judged.
    found = on_card.errors[len(result.errors) :]
    if backend is Backend.AUTO and found and all(it.kind in UNJUDGED for it in found):
        result.notes.append(f"The GPU gave no verdict: {proof.in_a_line(found[0])}")
        return result
    return on_card


@dataclass(frozen=True)
class _Job:
    lesson: Lesson
    source: Source
    seed: int
    options: Options

    @property
    def needs_hopper(self) -> bool:
        return target.is_for_hopper(self.lesson, self.source.content)

    def blank_result(self) -> Result:
        return Result(lesson=self.lesson.name, source=str(self.source.path), seed=self.seed)

    def simulate(self) -> Result:
        toolchain, sandbox = prepare([self.lesson]), self.options.sandbox
        pipeline = Pipeline(self.blank_result())
        if self.needs_hopper:
            toolchain = target.for_hopper(toolchain)
        units = pipeline.compile(Compiler(toolchain, sandbox=sandbox), [self.source])
        if not units:
            return pipeline.finish()

        # The simulator is deterministic, so an unchanged file need not be run again.
        launch = self._launch(SIMULATOR_SECONDS * toolchain.slowdown, SIMULATOR_MEMORY_BYTES)
        key = self._result_key(toolchain, units[0], launch)
        if not self.options.question and (entry := cache.find(key)):
            earlier = Result.from_json((entry / "result.json").read_text())
            earlier.seconds = pipeline.result.seconds
            return earlier

        linker = Linker(toolchain, judge.build(toolchain, self.lesson), sandbox=sandbox)
        self._check(pipeline, linker, units[0], launch)
        result = pipeline.finish()
        if self.options.question:
            return result
        add_short_forms(result, self.lesson.number, self._replay)
        if all(finding.is_repeatable for finding in result.findings):
            cache.store(key, {"result.json": result.to_json().encode()})
        return result

    def _replay(self, finding: Finding, question: Question) -> Result:
        options = replace(self.options, case=str(finding.facts["case"]), parts=part_of(finding))
        options = replace(options, question=question, keep_going=False)
        return replace(self, options=options).simulate()

    def add_gpu(self, card: gpu.Card, simulated: Result) -> Result:
        """That result with the card's added. Raises KataError if the card is at fault."""
        cuda_version = prepare([self.lesson]).cuda_version
        if obstacle := card.obstacle(cuda_version, self.needs_hopper, self.lesson.needs_ampere):
            raise KataError(f"{obstacle}.")
        toolchain = prepare([self.lesson], for_gpu=True)
        architecture = card.target(toolchain.nvcc, self.needs_hopper)
        sandbox = self.options.sandbox
        pipeline = Pipeline(copy.deepcopy(simulated))
        compiler = Compiler(toolchain, architecture, sandbox=sandbox)
        if units := pipeline.compile(compiler, [self.source, *_baseline(self.lesson)]):
            its_judge = judge.build(toolchain, self.lesson, for_gpu=True, baseline=units[1:])
            linker = Linker(toolchain, its_judge, for_gpu=True, sandbox=sandbox)
            self._check(pipeline, linker, units[0], self._launch(GPU_SECONDS))
        # A card's word against an answer counts only if the card can run a kernel that is right.
        objects = len(pipeline.result.errors) > len(simulated.errors)
        if objects and (fault := proof.fault_on_card(toolchain, architecture)):
            raise KataError(f"on the {card.name}, with CUDA {toolchain.cuda_version}, {fault}")
        return pipeline.finish()

    def _check(self, pipeline: Pipeline, linker: Linker, answer: Unit, launch: Launch) -> None:
        result = pipeline.result
        if refusals := rules.forbidden_symbols(answer, self.lesson, pipeline.files):
            result.add(refusals)
            return
        pipeline.link_and_run(linker, [answer], launch)
        # If the check saw such a kernel launched, its finding is the better one: it has the line.
        if result.passed and (refusals := rules.forbidden_kernels(answer, self.lesson)):
            result.add(refusals)
            result.parts = [part | {"correct": False} for part in result.parts]

    def _launch(self, seconds: int, memory_bytes: int | None = None) -> Launch:
        options = self.options
        seconds = options.time_limit or seconds
        config = {"seed": self.seed, "keep_going": options.keep_going, "parts": options.parts}
        config |= {"estimates": options.estimates, "host_seconds": host_seconds(seconds)}
        config |= {"ungraded_benchmarks": options.ungraded_benchmarks, "seconds": seconds}
        config |= {"case": options.case or "", "marks_output": True}
        config |= {"large_cases": options.large_cases}
        budget = options.instruction_budget
        simulator: Record = {"instruction_budget": budget} if budget else {}
        simulator["given_headers"] = list(map(staged_ending, self.lesson.headers))
        if question := options.question:
            config |= {"traces": True, "element": question.element or ""}
            simulator["trace"] = question.settings() | {"waits": True}
        return Launch(
            Limits(seconds, WALL_FACTOR * seconds, memory_bytes=memory_bytes),
            simulator=simulator,
            keeps_whole_output=bool(options.case),
            environment={"KATA_CHECK_CONFIG": json.dumps(config)},
        )

    def _result_key(self, toolchain: Toolchain, unit: Unit, launch: Launch) -> str:
        judges = stamp([*files_under(PACKAGE, skip=["course"]), *self.lesson.check_files])
        return digest(unit.entry.name, self.source.path, launch, toolchain, judges)
