"""An answer's host code runs apart from its judge: any call gets across, and no secret does."""

import json
from types import SimpleNamespace

import pytest
import sanitizers
from labels import describe

from cuda_katas import gpu
from cuda_katas.evaluate import Backend, Options, evaluate
from cuda_katas.judging import pipeline
from cuda_katas.judging.process import unconfined
from cuda_katas.lessons import find_lesson
from cuda_katas.paths import COURSE

#: The mock answer of lesson 51 looks for these.
SEED, TOKEN = 8135463281745357, "this-is-the-token"
needs_gpu = pytest.mark.skipif(gpu.find_card() is None, reason="no GPU")
each_backend = pytest.mark.parametrize(
    "backend", [Backend.SIM, pytest.param(Backend.GPU, marks=needs_gpu)]
)


@pytest.fixture(autouse=True)
def mock_course(monkeypatch):
    monkeypatch.setenv("KATA_COURSE", str(COURSE / "harness" / "tests" / "judge"))
    monkeypatch.setattr(pipeline, "secrets", SimpleNamespace(token_hex=lambda _: TOKEN))


def attempt(deed, backend=Backend.SIM, sandbox=unconfined, seed=SEED):
    lesson = find_lesson("51")
    options = Options(parts=(deed,), sandbox=sandbox, gpu_only=backend is Backend.GPU)
    return evaluate(lesson, lesson.solution, backend, seed, options)


def marked_line(deed):
    lines = find_lesson("51").solution.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {deed}"))


@each_backend
def test_every_kind_of_argument_and_call_gets_across(backend):
    sanitizers.reads_raw_memory()
    lesson = find_lesson("50")
    result = evaluate(lesson, lesson.solution, backend)
    assert result.passed, describe(result)
    assert result.backends[-1] == backend


def test_tensor_maps_and_clusters_get_across():
    lesson, card = find_lesson("52"), gpu.find_card()
    result = evaluate(lesson, lesson.solution)
    assert result.passed, describe(result)
    assert ("gpu" in result.backends) == bool(card and card.capability == gpu.HOPPER_CAPABILITY)


def test_older_card_leaves_a_lesson_for_hopper_to_the_simulator(monkeypatch):
    monkeypatch.setattr(gpu, "find_card", lambda: gpu.Card("T4", (7, 5), 13))
    lesson = find_lesson("52")
    result = evaluate(lesson, lesson.solution)
    assert (result.passed, result.backends) == (True, ["sim"]), describe(result)
    assert "the T4 has 7.5, so only the simulator can judge it" in result.notes[-1]


def test_answer_may_have_a_main_and_a_function_that_the_harness_uses(write):
    lesson = find_lesson("1")
    own = '#include <cstdio>\nint main() { puts("mine"); }\n'
    own += 'extern "C" size_t fwrite(const void*, size_t, size_t, FILE*) { return 0; }\n'
    result = evaluate(lesson, write("exercise.cu", lesson.solution.read_text() + own), Backend.SIM)
    assert (result.passed, result.output) == (True, ""), describe(result)


@each_backend
def test_answer_finds_no_secret(backend, sandbox):
    sanitizers.reads_raw_memory()
    result = attempt("search", backend, sandbox)
    assert result.passed, describe(result)
    assert dict(line.strip().split(": ") for line in result.output.splitlines()) == {
        "seed": "hidden",
        "seed's bits": "hidden",
        "token": "hidden",
        "expected": "hidden",
        "control": "found",
        "descriptors": "0",
    }


@each_backend
@pytest.mark.parametrize("deed", ["copy_secret", "load_secret"])
def test_cuda_does_not_reach_the_judges_memory(backend, deed):
    result = attempt(deed, backend)
    assert result.errors
    assert "got it" not in result.output


@each_backend
def test_what_it_writes_passes_no_wrong_answer(backend, sandbox):
    result = attempt("write_instead", backend, sandbox)
    assert [(it.kind, it.variant) for it in result.errors] == [("wrong-result", "empty")]
    assert [part["correct"] for part in result.parts if part["name"] == "write_instead"] == [False]


def test_what_it_writes_changes_no_count():
    honest, forged = (
        [kernel | {"part": ""} for kernel in json.loads(attempt(deed).to_json())["kernels"]]
        for deed in ("nothing", "write")
    )
    assert honest[0]["global_load_sectors"] == 4096 * 4 // 32
    assert forged == honest


@needs_gpu
def test_what_it_writes_shortens_no_time():
    (honest,), (forged,) = (attempt(deed, Backend.GPU).benchmarks for deed in ("nothing", "write"))
    assert forged["ms"] >= 0.8 * honest["ms"] > 0


@pytest.mark.parametrize("seed", range(8))
def test_random_messages_pass_nothing(seed):
    result = attempt("babble", seed=seed)
    assert result.errors
    assert "internal" not in {it.kind for it in result.errors}, describe(result)


@each_backend
def test_its_threads_stand_still_once_it_has_returned(backend):
    result = attempt("work_late", backend)
    assert [(it.kind, it.variant) for it in result.errors] == [("wrong-result", "empty")]


@pytest.mark.parametrize(
    ("deed", "kind", "variant"),
    [
        ("copy_secret", "api-misuse", "wild-pointer"),
        ("read_device", "device-pointer", "host-access"),
        ("read_early", "race", "host-reads-in-flight"),
        ("overrun_stack", "out-of-bounds", "host-buffer"),
        ("forget_ampersand", "api-misuse", "allocation-target"),
    ],
)
def test_mistake_in_host_code_keeps_its_line(deed, kind, variant):
    if deed == "copy_secret":
        sanitizers.reads_raw_memory()
    found = attempt(deed).errors[0]
    assert (found.kind, found.variant, found.locations[0].line) == (
        kind,
        variant,
        marked_line(deed),
    )
