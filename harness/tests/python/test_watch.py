"""Bare `kata`, driven through a real pseudo-terminal, and without one."""

import contextlib
import os
import pty
import re
import select
import signal
import subprocess
import sys
import termios
import time

import pytest

from cuda_katas.evaluate import prepare
from cuda_katas.lessons import all_lessons, find_lesson
from cuda_katas.paths import COURSE
from cuda_katas.student import progress
from cuda_katas.student.workspace import Workspace
from cuda_katas.watching.saves import Saves

LESSON = find_lesson("1")
MISTAKE = LESSON.solutions / "mistakes" / "no_guard.cu"
KATA = [sys.executable, COURSE / "kata"]
PATIENCE_SECONDS = 120


class Terminal:
    def __init__(self, folder, *arguments, **variables):
        self.ours, self.theirs = pty.openpty()
        size = {"TERM": "xterm", "COLUMNS": "200", "LINES": "50", "NO_COLOR": ""}
        self.process = subprocess.Popen(
            [*KATA, *arguments],
            cwd=folder,
            env=os.environ | size | variables,
            **dict.fromkeys(["stdin", "stdout", "stderr"], self.theirs),
        )
        self.printed, self.seen = b"", 0

    def press(self, keys):
        os.write(self.ours, keys.encode())

    def expect(self, wanted):
        """Wait for this text, and return what has been printed since the last wait."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            text = re.sub(r"\x1b\[[\d;?]*\w|\r", "", self.printed.decode(errors="replace"))
            if (at := text.find(wanted, self.seen)) >= 0:
                start, self.seen = self.seen, at + len(wanted)
                return text[start : self.seen]
            assert self.process.poll() is None, text
            assert time.monotonic() < deadline, text
            if select.select([self.ours], [], [], 0.1)[0]:
                self.printed += os.read(self.ours, 1 << 16)

    def finish(self):
        """Its exit code, once it has ended and left the terminal echoing."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None:
            assert time.monotonic() < deadline
            if select.select([self.ours], [], [], 0.05)[0]:
                self.printed += os.read(self.ours, 1 << 16)
        assert termios.tcgetattr(self.theirs)[3] & termios.ECHO
        assert b"Traceback" not in self.printed
        return self.process.returncode

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.ours)
        os.close(self.theirs)


@pytest.fixture
def workspace(tmp_path):
    prepare(all_lessons()[:3])
    made = Workspace(tmp_path)
    made.furnish(all_lessons())
    return made


def watching(workspace, **variables):
    return contextlib.closing(Terminal(workspace.root, "watch", "1", **variables))


def save_by_renaming(answer, content):
    answer.rename(answer.with_suffix(".cu~"))
    answer.with_suffix(".new").write_bytes(content)
    answer.with_suffix(".new").rename(answer)


def test_fail_hint_fix_pass_next(workspace):
    answer = workspace.answer(LESSON)
    with watching(workspace) as terminal:
        terminal.expect("01_naive_matmul: failed")
        terminal.expect("0 of")
        terminal.press("n")
        terminal.expect("Pass this lesson first")
        terminal.press("h")
        terminal.expect(f"Hint 1 of 3: {LESSON.hints[0][:40]}")

        answer.write_bytes(MISTAKE.read_bytes())
        shown = terminal.expect("[out-of-bounds]")
        number = int(re.findall(r"^lessons/01_naive_matmul/exercise\.cu:(\d+): ", shown, re.M)[-1])
        source_line = MISTAKE.read_text().splitlines()[number - 1].strip()
        assert source_line.endswith("<- here")
        terminal.expect(source_line)
        terminal.press("h")
        terminal.expect(LESSON.finding_hints["out-of-bounds"][:40])

        save_by_renaming(answer, LESSON.solution.read_bytes())
        terminal.expect("01_naive_matmul: passed")
        terminal.expect("1 of")
        terminal.press("p")
        terminal.expect("kata-report.html")
        assert LESSON.title in (workspace.root / "kata-report.html").read_text()

        terminal.press("n")
        terminal.expect("Lesson 2: ")
        terminal.expect("02_dot_product: failed")
        terminal.press("q")
        assert terminal.finish() == 0

    state = progress.load(workspace)
    assert (state.current, state.of(LESSON).passed) == ("02_dot_product", True)
    assert state.of(LESSON).bests


def test_list_opens_and_resets_lessons_in_plain_text(workspace):
    first = find_lesson("0")
    workspace.answer(first).write_text("// mine\n")
    with watching(workspace, NO_COLOR="1") as terminal:
        terminal.expect("l:list")
        terminal.press("l\x1b[A")
        terminal.expect(first.summary)
        terminal.press("yx")
        assert "Reset." not in terminal.expect("Press y to reset 00_first_kernel")
        terminal.press("y")
        terminal.expect("backups/00_first_kernel/exercise-1.cu")
        terminal.press("\r")
        terminal.expect("00_first_kernel: failed")
        terminal.press("\x04")
        assert terminal.finish() == 0
    assert b"\x1b" not in terminal.printed


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 0), (signal.SIGTERM, 143)])
def test_missing_answer_is_waited_for_and_a_signal_ends_cleanly(workspace, number, status):
    answer = workspace.answer(LESSON)
    answer.unlink()
    with watching(workspace) as terminal:
        terminal.expect("`kata reset 1` makes it anew")
        answer.write_bytes(LESSON.stub.read_bytes())
        terminal.expect("Checking")
        terminal.process.send_signal(number)
        assert terminal.finish() == status


def test_save_is_reported_once_when_the_files_lie_still(workspace):
    saves, answer = Saves(workspace, LESSON), workspace.answer(LESSON)
    assert not saves.poll()
    answer.unlink()
    assert not saves.poll()
    answer.write_text("// renamed into place\n")
    assert [saves.poll() for _ in range(3)] == [False, True, False]
    answer.with_name(".exercise.cu.swp").write_text("")
    assert [saves.poll() for _ in range(2)] == [False, False]
    answer.with_name("mine.cuh").write_text("")
    assert [saves.poll() for _ in range(2)] == [False, True]


def test_without_a_terminal_it_checks_once_and_then_moves_on(workspace):
    def kata(*arguments):
        command = [*KATA, *arguments]
        return subprocess.run(command, cwd=workspace.root, input="", text=True, capture_output=True)

    assert kata("check", "1", "--solution").returncode == 0
    assert not progress.load(workspace).of(LESSON).passed
    assert kata("check", "1").returncode == 1

    workspace.answer(LESSON).write_bytes(LESSON.solution.read_bytes())
    passed, following = kata(), kata()
    assert (passed.returncode, following.returncode) == (0, 1)
    assert passed.stdout.endswith("Run `kata` again for lesson 2.\n")
    assert following.stdout.startswith("Lesson 2: ")
    assert "\x1b" not in passed.stdout


# The hook holds the new process where Python would print an exception and carry on.
CANCELS_AT_ONCE = """
import multiprocessing, os, signal, sys, time
from cuda_katas.lessons import find_lesson
from cuda_katas.student.workspace import Workspace
from cuda_katas.watching.checker import Check

signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
os.register_at_fork(after_in_child=lambda: time.sleep(0.3))
check = Check(Workspace.find(), find_lesson("1"))
(child,) = multiprocessing.active_children()
time.sleep(0.1)
check.cancel()
child.join()
print(child.exitcode)
"""


def test_check_that_is_cancelled_while_it_starts_ends_quietly(workspace):
    done = subprocess.run(
        [sys.executable, "-c", CANCELS_AT_ONCE],
        cwd=workspace.root,
        env=os.environ | {"PYTHONPATH": str(COURSE / "harness")},
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert (done.stdout, done.stderr) == ("143\n", "")
