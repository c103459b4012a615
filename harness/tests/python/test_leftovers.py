"""A `kata` that is killed leaves no program running, and no temporary folder."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cuda_katas.paths import COURSE

#: Says its process id, and then sleeps, so that no limit on processor time would end it.
SLEEPER = """
#include <unistd.h>
#include <cstdio>
#include <cstdlib>
static void sleep_for_ever() {
  FILE* file = fopen(getenv("PID_FILE"), "w");
  fprintf(file, "%d\\n", getpid());
  fclose(file);
  for (;;) pause();
}
"""
PROGRAM = SLEEPER + "int main() { sleep_for_ever(); }"
ANSWER = (
    SLEEPER + "void matmul(const float*, const float*, float*, int, int, int) { sleep_for_ever(); }"
)


def comes_true(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_alive(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize(
    ("command", "source"),
    [(["run"], PROGRAM), (["check", "1", "--file"], ANSWER)],
    ids=["run", "check"],
)
def test_nothing_outlives_a_killed_kata(write, tmp_path, command, source, number):
    said, scratch = write("pid", ""), tmp_path / "scratch"
    scratch.mkdir()
    argv = ["env", "--default-signal=HUP"]  # Under nohup, kata would inherit SIGHUP ignored.
    argv += [sys.executable, COURSE / "kata", *command, write("sleeper.cu", source)]
    environment = os.environ | {"TMPDIR": str(scratch), "PID_FILE": str(said)}
    with subprocess.Popen(argv, stdin=subprocess.DEVNULL, env=environment) as kata:
        while not said.read_text().endswith("\n"):
            assert kata.poll() is None
            time.sleep(0.02)
        time.sleep(0.1)  # For kata to take note of a program that has only just started.
        assert list(scratch.iterdir())
        kata.send_signal(number)
    assert comes_true(lambda: not is_alive(int(said.read_text())))
    assert comes_true(lambda: not list(scratch.iterdir()))
