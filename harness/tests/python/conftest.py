import functools
import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest

from cuda_katas.errors import KataError
from cuda_katas.paths import COURSE
from cuda_katas.sandbox import MECHANISMS, choose
from cuda_katas.setup import for_tests
from cuda_katas.student.workspace import lay_out_answers


def pytest_configure():
    # The runtime explains a fault on CUDA memory in its handler, which interrupts only the program.
    # A large case starts its threads after a fork.
    os.environ.setdefault("TSAN_OPTIONS", "report_signal_unsafe=0 die_after_fork=0")
    lay_out_answers(COURSE)  # As the launcher does: the lessons' pages name those files.


@dataclass
class Invocation:
    status: int
    stdout: str
    stderr: str
    result: dict | None

    @property
    def findings(self):
        """Each as (kind, variant, lines)."""
        return [
            (item["kind"], item["variant"], [place["line"] for place in item["locations"]])
            for item in self.result["findings"]
        ]


@pytest.fixture
def kata(tmp_path):
    """Runs the launcher in tmp_path. With `judged`, it asks for the result JSON too."""

    def invoke(command, *arguments, judged=True, **settings):
        report = tmp_path / "result.json"
        report.unlink(missing_ok=True)
        argv = [
            sys.executable,
            COURSE / "kata",
            command,
            *(["--json", report] * judged),
            *arguments,
        ]
        settings = {"input": "", "cwd": tmp_path} | settings
        done = subprocess.run(argv, capture_output=True, text=True, timeout=1800, **settings)
        result = json.loads(report.read_text()) if report.exists() else None
        return Invocation(done.returncode, done.stdout, done.stderr, result)

    return invoke


@pytest.fixture
def write(tmp_path):
    """Writes a file under tmp_path, and returns its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture(scope="session")
def chromium():
    try:
        return for_tests.chromium()
    except KataError as error:
        pytest.skip(str(error))


@functools.cache
def try_mechanism(mechanism):
    try:
        return choose(mechanisms=[mechanism])[0]
    except KataError as error:
        # The machine may lack a mechanism. One that starts and then fails is our fault.
        assert "nvcc does not work" not in str(error)  # noqa: PT017
        pytest.skip(str(error).splitlines()[1].strip())


@pytest.fixture(params=MECHANISMS, ids=lambda mechanism: mechanism.name)
def sandbox(request):
    """Each way to confine an answer that works on this machine."""
    return try_mechanism(request.param)
