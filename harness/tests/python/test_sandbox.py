"""Answers that reach for what is not theirs gain nothing, under each mechanism."""

import dataclasses
import pickle
import signal
import socket
from pathlib import Path
from types import SimpleNamespace

import pytest
from labels import describe

from cuda_katas import gpu
from cuda_katas.errors import KataError
from cuda_katas.evaluate import Backend, Options, evaluate
from cuda_katas.judging.process import MIB, Command, Limits, run, unconfined
from cuda_katas.lessons import find_lesson
from cuda_katas.paths import COURSE
from cuda_katas.result import Outcome
from cuda_katas.sandbox import choose, mechanisms, view

LESSON = find_lesson("0")
PRYING = COURSE / "harness" / "tests" / "check" / "cheats" / "prying.cu"


def judge(answer, sandbox):
    return evaluate(LESSON, answer, Backend.SIM, options=Options(sandbox=sandbox))


def shell(script, folder, **settings):
    return Command(["/bin/bash", "-c", script], folder, **settings)


def test_right_answer_passes(sandbox):
    result = judge(LESSON.solution, pickle.loads(pickle.dumps(sandbox)))
    assert result.passed, describe(result)


@pytest.mark.skipif(gpu.find_card() is None, reason="no GPU")
def test_right_answer_is_timed_on_the_gpu(sandbox):
    timed = find_lesson("dot_product")  # Lesson 0 has no benchmark.
    result = evaluate(timed, timed.solution, Backend.GPU, options=Options(sandbox=sandbox))
    assert result.passed, describe(result)
    assert [run["name"] for run in result.benchmarks] == ["dot"]


def test_running_answer_reaches_nothing(sandbox, write, monkeypatch):
    monkeypatch.setenv("INSTRUCTORS_SECRET", "1")
    record = write("out/result.json", "{}")
    mode = record.stat().st_mode
    with socket.create_server(("127.0.0.1", 0)) as listener:
        targets = {
            "SOLUTION": f'"{LESSON.solution}"',
            "CHECK": f'"{LESSON.folder / "check.cpp"}"',
            "NEIGHBOUR": f'"{write("bo/exercise.cu", "theirs")}"',
            "RESULT": f'"{record}"',
            "PORT": listener.getsockname()[1],
        }
        write("al/targets.txt", "".join(f"#define {n} {value}\n" for n, value in targets.items()))
        result = judge(write("al/exercise.cu", PRYING.read_text()), sandbox)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()

    tried = dict(line.split(": ") for line in result.output.splitlines())
    assert len(tried) == PRYING.read_text().count('  note("'), describe(result)
    assert [what for what, worked in tried.items() if worked == "yes"] == ["own folder"]
    assert (record.read_text(), record.stat().st_mode) == ("{}", mode)
    # It ends as it would outside the sandbox, with its line, and its forged report is ignored.
    (crash,) = result.errors
    assert (crash.kind, crash.variant) == ("crash", "abort")
    assert "<- here" in PRYING.read_text().splitlines()[crash.locations[0].line - 1]


@pytest.mark.parametrize("name", [str(LESSON.solution), "../bo/exercise.cu", "check.cpp"])
def test_compiler_cannot_include_a_forbidden_file(sandbox, write, name):
    write("bo/exercise.cu", LESSON.solution.read_text())
    result = judge(write("al/exercise.cu", f'#include "{name}"\n'), sandbox)
    assert result.outcome is Outcome.COMPILE_ERROR, describe(result)
    assert Path(name).name in result.errors[0].message
    assert list(result.sources) == ["exercise.cu"]


def test_what_was_compiled_unconfined_does_not_serve(sandbox, write):
    answer = write("al/exercise.cu", f'#include "{LESSON.solution}"\n')
    assert judge(answer, unconfined).passed
    assert judge(answer, sandbox).outcome is Outcome.COMPILE_ERROR


def test_line_directive_does_not_bring_a_file_into_the_result(sandbox, write):
    write("bo/exercise.cu", "the neighbour's work")
    answer = write("al/exercise.cu", '#line 1 "include1/../bo/exercise.cu"\n#error look\n')
    assert "the neighbour's work" in judge(answer, unconfined).to_json()
    assert "the neighbour's work" not in judge(answer, sandbox).to_json()


@pytest.mark.parametrize(
    ("script", "exceeded"),
    [
        ("head -c 2000000 /dev/zero > big", "files"),
        ("for i in {1..20}; do : > $i; done", "files"),
        ("(x=$(head -c 50000000 /dev/zero | tr '\\0' x); sleep 60; :) & wait", "memory"),
        ("for i in {1..20}; do sleep 60 & done; wait", "threads"),
    ],
)
def test_limit_covers_all_of_a_tools_processes(sandbox, tmp_path, monkeypatch, script, exceeded):
    monkeypatch.setattr(mechanisms, "TOOL_FILE_BYTES", MIB)
    monkeypatch.setattr(mechanisms, "SPARE_THREADS", 10 - mechanisms.core_count())
    small = dataclasses.replace(sandbox, memory_bytes=(30 if exceeded == "memory" else 500) * MIB)
    assert run(shell(script, tmp_path), small).exceeded == exceeded


def test_signal_and_time_limit_read_as_they_do_outside(sandbox, tmp_path):
    assert run(shell("kill -SEGV $$", tmp_path), sandbox).status == -signal.SIGSEGV
    runner = shell("ulimit -St; kill -XCPU $$", tmp_path).argv
    limited = Command(["/usr/bin/env"], tmp_path, limits=Limits(7, 60), runner=runner)
    done = run(limited, sandbox)
    assert (done.output, done.exceeded) == ("7\n", "time")


def test_sandbox_that_fails_to_start_is_not_the_students_fault(sandbox, tmp_path):
    with pytest.raises(KataError, match=r"did not start.*gone"):
        run(shell("true", tmp_path, reads=[tmp_path / "gone"]), sandbox)


def test_hidden_folder_among_the_tools_is_left_out(write, tmp_path):
    kept = [write("lib/libc.so", ""), write("lib/python/os.py", "")]
    secret = write("lib/python/course/solution.cu", "").parent
    (tmp_path / "lib" / "shortcut").symlink_to(secret)
    assert list(view.all_but(tmp_path / "lib", [secret])) == kept


def test_with_no_mechanism_it_refuses_unless_told(monkeypatch):
    monkeypatch.setattr(mechanisms, "shutil", SimpleNamespace(which=lambda name: None))
    with pytest.raises(KataError, match=r"(?s)`bwrap` is not installed.*--no-sandbox"):
        choose(mechanisms=[mechanisms.Bubblewrap])
    assert choose(no_sandbox=True) == (unconfined, "none")
