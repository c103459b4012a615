"""Both ways of installing, each in a clean virtual environment, in a folder with an awkward name.

Building the C++ harness takes minutes, so the quick tests lend an installed `kata` the checkout's
build. It accepts that only if its own C++ sources have the same content, file for file. The slow
test builds from nothing: `kata test -m slow`.
"""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import venv

import pytest
from typer.main import get_command

from cuda_katas.cli import make_app
from cuda_katas.evaluate import prepare
from cuda_katas.lessons import find_lesson
from cuda_katas.paths import COURSE, private_folder
from cuda_katas.setup import conda, harness, packages

LESSON = find_lesson("1")
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def run(*command, status=0, **settings):
    done = subprocess.run(command, input="", capture_output=True, text=True, **settings)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def offline(tmp_path_factory):
    """pip's options for installing from a folder that holds only what pyproject.toml names."""
    folder = tmp_path_factory.mktemp("packages")
    builder = tomllib.loads((COURSE / "pyproject.toml").read_text())["build-system"]["requires"]
    fetch = [*PIP, "download", "--retries", "1", "--dest", folder, "-c", packages.PINS.as_uri()]
    if subprocess.run([*fetch, *builder, *packages.requirements()]).returncode != 0:
        pytest.skip("pip cannot fetch the dependencies")
    return ["--no-index", "--find-links", folder.as_uri()]


@pytest.fixture
def home(tmp_path):
    folder = tmp_path / "chez José"
    folder.mkdir()
    return folder


def from_wheel(home, offline):
    run(*PIP, "wheel", *offline, "--no-deps", "--wheel-dir", home, COURSE)
    (wheel,) = home.glob("cuda_katas-*.whl")
    return wheel


def from_git(home, _):
    """A repository of the files as they are now, committed or not."""
    repository = home / "repository.git"
    run("git", "init", "--bare", repository)
    git = ["git", "-C", COURSE, "--git-dir", repository, "--work-tree", COURSE]
    git += ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    run(*git, "add", "--all")
    run(*git, "commit", "--no-gpg-sign", "--message", "Everything")
    return f"git+{repository.as_uri()}"


def take_a_lesson(home, offline, package, **variables):
    folder, workspace = home / "venv", home / "mes leçons"
    venv.create(folder, symlinks=True)
    run(*PIP, "--python", folder / "bin" / "python", "install", "--no-compile", *offline, package)
    ours = ("PYTHONPATH", "KATA_HOME", "KATA_BUILD_DIR")
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    environment |= {"XDG_CACHE_HOME": str(home / "cache"), **variables}

    def kata(*arguments, cwd=workspace, status=0):
        return run(folder / "bin" / "kata", *arguments, cwd=cwd, env=environment, status=status)

    assert "kata init DIR" in kata("check", "1", cwd=home, status=2)
    kata("init", workspace, cwd=home)
    answer = workspace / "lessons" / LESSON.name / "exercise.cu"
    assert answer.read_bytes() == LESSON.stub.read_bytes()

    # As Notepad would save it.
    mistake = (LESSON.solutions / "mistakes" / "no_guard.cu").read_bytes()
    answer.write_bytes(b"\xef\xbb\xbf" + mistake.replace(b"\n", b"\r\n"))
    line = mistake.partition(b"<- here")[0].count(b"\n") + 1
    assert f"lessons/{LESSON.name}/exercise.cu:{line}: error: " in kata("check", "1", status=1)

    answer.write_bytes(LESSON.solution.read_bytes())
    kata("init", ".")
    assert "passed" in kata("report")
    assert "Why the solution works" in kata("solution")


@pytest.mark.parametrize("source", [from_wheel, pytest.param(from_git, marks=pytest.mark.thorough)])
def test_installed_kata_works_outside_the_checkout(home, offline, source):
    nvcc = prepare([LESSON]).nvcc
    # A copy, which CMake refuses to work in: were a source missing, the check would fail.
    build = home / "build"
    shutil.copytree(harness.build_folder() / "stamps", build / "stamps")
    for name in ("toolchain.json", "CMakeCache.txt"):
        shutil.copy(harness.build_folder() / name, build)
    lent = {"CUDACXX": nvcc, "KATA_BUILD_DIR": str(build), "KATA_HOME": str(private_folder())}
    take_a_lesson(home, offline, source(home, offline), **lent)


@pytest.mark.slow
def test_installed_kata_builds_its_own_harness_with_cuda_12_0(home, offline):
    """The oldest toolkit that we support. conda-forge's also keeps ptxas apart from nvcc."""
    parts = [f"{name}=12.0" for name in ("cuda-nvcc-impl", "libcublas-dev", "cuda-version")]
    nvcc = conda.program("nvcc", *parts)
    take_a_lesson(home, offline, from_wheel(home, offline), CUDACXX=str(nvcc))
    (toolchain,) = (home / "cache" / "cuda-katas").glob("build-*/toolchain.json")
    assert json.loads(toolchain.read_text())["cuda_version"].startswith("12.0.")


def test_notebook_calls_kata_in_ways_that_it_accepts():
    cells = json.loads((COURSE / "notebooks" / "colab.ipynb").read_text())["cells"]
    calls = [line for cell in cells for line in cell["source"] if line.startswith("!kata ")]
    assert len(calls) >= 5
    for call in calls:
        _, name, *arguments = call.format(LESSON=0).split()
        get_command(make_app(name)).commands[name].make_context(name, arguments)
