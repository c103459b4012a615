"""The limits on a running command."""

import dataclasses
import resource
import signal
import sys
import time
from pathlib import Path

import pytest

from cuda_katas.judging.process import MIB, Command, Limits, run

ROOMY = Limits(cpu_seconds=60, wall_seconds=120)


def python(code, folder, **limits):
    return Command(
        [sys.executable, "-c", code], folder, limits=dataclasses.replace(ROOMY, **limits)
    )


def test_output_status_and_report_are_kept_apart(tmp_path):
    code = "import os; os.write(int(os.environ['KATA_REPORT_FD']), b'event'); print('hi'); exit(3)"
    done = run(python(code, tmp_path))
    assert (done.status, done.output, done.report, done.exceeded) == (3, "hi\n", b"event", None)


@pytest.mark.parametrize(
    ("code", "limits", "exceeded"),
    [
        ("while True: pass", {"cpu_seconds": 1}, "time"),
        ("import time; time.sleep(100)", {"wall_seconds": 0.2}, "time"),
        ("while True: print('x' * 999)", {}, "output"),
        ("import time; a = b'x' * 10**8; time.sleep(100)", {"memory_bytes": 50 * MIB}, "memory"),
    ],
)
def test_limit_ends_the_run(tmp_path, code, limits, exceeded):
    assert run(python(code, tmp_path, **limits)).exceeded == exceeded


def test_limit_reaches_a_child_that_was_started_before_it_was_set(tmp_path, monkeypatch):
    prlimit = resource.prlimit

    def late(*arguments):
        while not (tmp_path / "forked").exists():
            time.sleep(0.01)
        prlimit(*arguments)

    monkeypatch.setattr(resource, "prlimit", late)
    code = (
        "import os\nif os.fork() == 0:\n open('forked', 'w')\n while os.times().user < 5: pass\n"
        "else: print(os.waitstatus_to_exitcode(os.wait()[1]))"
    )
    assert int(run(python(code, tmp_path, cpu_seconds=1)).output) == -signal.SIGXCPU


def test_clock_does_not_end_a_program_that_is_at_work(tmp_path):
    code = "import time\nend = time.monotonic() + 1.3\nwhile time.monotonic() < end: pass"
    done = run(python(code, tmp_path, wall_seconds=0.6))
    assert (done.status, done.exceeded) == (0, None)


def test_child_that_is_left_behind_is_ended(tmp_path):
    done = run(Command(["sh", "-c", "sleep 100 & echo $!"], tmp_path, limits=ROOMY))
    assert done.exceeded is None

    def is_alive():
        try:
            return Path(f"/proc/{done.output.strip()}/stat").read_text().split()[2] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 20
    while is_alive() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not is_alive()


def test_sandbox_rewrites_the_command(tmp_path):
    def sandbox(command):
        return dataclasses.replace(command, argv=["echo", "confined", *command.argv])

    assert run(Command(["program"], tmp_path), sandbox).output == "confined program\n"


def test_large_case_that_takes_too_much_memory_is_ended_alone(tmp_path):
    code = """import os, time
if os.fork() == 0:
    with open("/proc/self/comm", "w") as name: name.write("kata-trial")
    held = b"x" * (200 << 20)
    time.sleep(100)
print(os.wait()[1])"""
    done = run(python(code, tmp_path, memory_bytes=100 << 20))
    assert (done.exceeded, done.output) == (None, "9\n")
