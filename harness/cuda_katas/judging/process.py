"""Running a command under limits. Whatever touches a student's file goes through `run`."""

import contextlib
import os
import resource
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from cuda_katas.errors import KataError
from cuda_katas.judging import usage
from cuda_katas.judging.leftovers import if_killed

MIB = 1 << 20
REPORT_BYTES = 256 * MIB
POLL_SECONDS = 0.05
#: How many times its processor time a judged program may take by the clock.
WALL_FACTOR = 4
#: On a busy machine a program may only be waiting for a core. So past its limit by the clock, it
#: ends once it is found asleep so many times in a row, or at so many times that limit.
MOST_NAPS, OVERTIME = 10, 10
#: A process that has ended takes a moment to give back its memory.
POLLS_TO_LET_GO = 10
#: Like a shell, bubblewrap exits with this plus the signal that ended its command.
SHELL_SIGNAL_BASE = 128
#: Lets malloc use huge pages. Much of a compiler's time goes on page faults otherwise.
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}

Exceeded = Literal["time", "output", "memory", "files", "threads"]


@dataclass(frozen=True)
class Limits:
    #: Processor time, so that a busy machine does not fail correct code.
    cpu_seconds: int
    #: For a process that sleeps or blocks. None lets it wait, for a person to type, say.
    wall_seconds: float | None
    output_bytes: int = MIB
    memory_bytes: int | None = None
    file_bytes: int | None = None  #: All that lies in the command's folder.
    threads: int | None = None


TOOL_LIMITS = Limits(cpu_seconds=300, wall_seconds=900, output_bytes=64 * MIB)


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    #: Where it runs. A sandbox need let it write nowhere else.
    folder: Path
    #: What it must be able to read, beyond the system and the toolkit.
    reads: Sequence[Path] = ()
    #: Added to our own environment.
    environment: Mapping[str, str] = field(default_factory=dict)
    limits: Limits = TOOL_LIMITS
    #: Share our stdin, stdout and stderr with it, instead of collecting its output.
    passthrough: bool = False
    uses_gpu: bool = False
    #: For a judge: the command that runs the student's code. It is added to `argv`.
    runner: Sequence[str] = ()
    #: Set by a sandbox. It then has `environment` alone, and starts through harness/runner/confine.
    confined: bool = False
    #: Is given each piece of the report as it comes.
    on_report: Callable[[bytes], None] | None = None


#: Rewrites a command so that it runs confined. It must leave open descriptors alone.
Sandbox = Callable[[Command], Command]


def unconfined(command: Command) -> Command:
    return command


@dataclass(frozen=True)
class Finished:
    status: int  #: Negative for a signal.
    output: str  #: stdout and stderr together.
    report: bytes  #: What it wrote to the descriptor named by KATA_REPORT_FD.
    exceeded: Exceeded | None
    limits: Limits = TOOL_LIMITS  #: As they stood in the sandbox.


def run(command: Command, sandbox: Sandbox = unconfined) -> Finished:
    """Run to the end or to a limit. No process that it started outlives the call, or us."""
    command = sandbox(command)
    with contextlib.ExitStack() as stack:
        report_in, report_out = os.pipe()
        stack.callback(os.close, report_in)
        try:
            process = stack.enter_context(_start(command, report_out))
        finally:
            os.close(report_out)
        stack.callback(_kill_group, process)
        stack.enter_context(if_killed('kill -s KILL -- "-$1"', str(process.pid)))
        output, report = bytearray(), bytearray()
        streams = {report_in: (report, REPORT_BYTES)}
        if process.stdout:
            streams[process.stdout.fileno()] = (output, command.limits.output_bytes)
        exceeded = _watch(process, streams, command)
    status, text = process.returncode, output.decode(errors="replace")
    if command.confined and not report:
        raise KataError(f"the sandbox did not start: {text.strip()}")
    if command.confined and status - SHELL_SIGNAL_BASE in signal.valid_signals():
        status = SHELL_SIGNAL_BASE - status
    if status == -signal.SIGXCPU:
        exceeded = "time"
    return Finished(status, text, bytes(report), exceeded, command.limits)


def _start(command: Command, report: int) -> subprocess.Popen[bytes]:
    inherited = {} if command.confined else dict(os.environ)
    process = subprocess.Popen(
        [*command.argv, *command.runner],
        cwd=command.folder,
        env={**inherited, **command.environment, "KATA_REPORT_FD": str(report)},
        stdin=None if command.passthrough else subprocess.DEVNULL,
        stdout=None if command.passthrough else subprocess.PIPE,
        stderr=None if command.passthrough else subprocess.STDOUT,
        pass_fds=[report],
        start_new_session=True,
    )
    _limit(process.pid, command.limits.cpu_seconds)
    # On a busy machine it may have started others already, which then inherited no limit.
    for member in usage.members(process.pid):
        _limit(int(member.name), command.limits.cpu_seconds)
    return process


def _limit(process: int, seconds: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        resource.prlimit(process, resource.RLIMIT_CORE, (0, 0))
        resource.prlimit(process, resource.RLIMIT_CPU, (seconds, seconds + 2))


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def _watch(
    process: subprocess.Popen[bytes], streams: dict[int, tuple[bytearray, int]], command: Command
) -> Exceeded | None:
    """Fill each stream's buffer until the process ends, or passes the limit that is returned."""
    started = measured = time.monotonic()
    limits, naps = command.limits, 0
    with selectors.DefaultSelector() as selector:
        for descriptor in streams:
            selector.register(descriptor, selectors.EVENT_READ)
        while True:
            ended = process.poll() is not None
            # With every stream closed it is about to end, so look again soon.
            patience = 0 if ended else POLL_SECONDS if selector.get_map() else 0.002
            ready = selector.select(patience)
            for key, _ in ready:
                buffer, capacity = streams[key.fd]
                chunk = os.read(key.fd, 1 << 16)
                buffer += chunk
                if len(buffer) > capacity:
                    return "output"
                if command.on_report and not (process.stdout and key.fd == process.stdout.fileno()):
                    command.on_report(chunk)
                if not chunk:
                    selector.unregister(key.fd)
            if ended and not ready:
                return _excess(process.pid, command)
            now = time.monotonic()
            if now - measured < POLL_SECONDS:
                continue
            measured = now
            if exceeded := _excess(process.pid, command):
                return exceeded
            if limits.wall_seconds and now - started > limits.wall_seconds:
                naps = 0 if usage.wants_a_core(process.pid) else naps + 1
                if naps == MOST_NAPS or now - started > OVERTIME * limits.wall_seconds:
                    return "time"


def _cut_large_case_short(group: int, memory_bytes: int) -> bool:
    """Whether that has brought the group within its memory. A large case may need any amount."""
    for process in usage.large_cases(group):
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)
    for _ in range(POLLS_TO_LET_GO):
        if usage.of_group(group).memory_bytes <= memory_bytes:
            return True
        time.sleep(POLL_SECONDS)
    return bool(usage.large_cases(group))


def _excess(group: int, command: Command) -> Exceeded | None:
    limits = command.limits
    if limits.memory_bytes or limits.threads:
        used = usage.of_group(group)
        if limits.threads and used.threads > limits.threads:
            return "threads"
        if limits.memory_bytes and used.memory_bytes > limits.memory_bytes:
            return None if _cut_large_case_short(group, limits.memory_bytes) else "memory"
    if limits.file_bytes and usage.bytes_in(command.folder) > limits.file_bytes:
        return "files"
    return None
