"""A check in a process of its own, so that keys work meanwhile and a new save can overtake it."""

import contextlib
import multiprocessing
import os
import signal
import sys
from multiprocessing.connection import Connection

from cuda_katas.errors import KataError
from cuda_katas.evaluate import evaluate
from cuda_katas.lessons import Lesson
from cuda_katas.result import Result
from cuda_katas.student.workspace import Workspace

#: A forked process has nothing to import, and so starts at once.
PROCESSES = multiprocessing.get_context("fork")
#: Their handlers raise, and Python prints and drops what is raised in the middle of a fork.
ENDING_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}


class Check:
    def __init__(self, workspace: Workspace, lesson: Lesson) -> None:
        self.connection, sender = PROCESSES.Pipe(duplex=False)
        arguments = (workspace, lesson, sender)
        self._process = PROCESSES.Process(target=_judge, args=arguments, daemon=True)
        signal.pthread_sigmask(signal.SIG_BLOCK, ENDING_SIGNALS)
        try:
            self._process.start()
        finally:
            sender.close()
            signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDING_SIGNALS)

    def result(self) -> Result:
        """Call this once `connection` has something to read."""
        try:
            with self.connection:
                reply: Result | Exception = self.connection.recv()
        except EOFError:
            raise KataError("the check ended with no verdict. `kata check` may say why.") from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def cancel(self) -> None:
        """The watcher's handler turns the signal into an exit, which ends the student's program."""
        self._process.terminate()
        self.connection.close()


def _judge(workspace: Workspace, lesson: Lesson, sender: Connection) -> None:
    os.setsid()  # Ctrl-C goes to the watcher alone, which cancels us.
    sys.unraisablehook = lambda _: None  # A cancel that lands in a finaliser is not for the screen.
    signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDING_SIGNALS)
    reply: Result | Exception
    try:
        reply = evaluate(lesson, workspace.existing_answer(lesson))
    except (KataError, OSError) as error:
        reply = error
    with contextlib.suppress(BrokenPipeError):
        sender.send(reply)
