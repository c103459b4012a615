"""What a student builds for a card, or runs from a lesson's page, does build and run."""

import re
import shlex
import subprocess

import pytest
from course_files import each_solution

from cuda_katas.evaluate import needs_hopper
from cuda_katas.gpu import Card
from cuda_katas.judging.compiler import Compiler, Unit
from cuda_katas.judging.source import Source
from cuda_katas.paths import COURSE
from cuda_katas.setup import harness

pytestmark = pytest.mark.slow

CARDS = [Card("T4", (7, 5), 13), Card("A100", (8, 0), 13), Card("H100", (9, 0), 13)]


def commands(start):
    """From the pages of the lessons and solutions, those that name a file of the course."""
    pages = [*COURSE.glob("lessons/*/README.md"), *COURSE.glob("solutions/*/README.md")]
    pattern = rf"^ *`?({start} [^`&\n]*(?:lessons|solutions)/[^`&\n]*)"
    text = "\n".join(page.read_text() for page in pages)
    return sorted({line.strip() for line in re.findall(pattern, text, re.MULTILINE)})


@each_solution
def test_solution_builds_for_the_oldest_card_that_it_claims(lesson, path):
    toolchain, hopper = harness.build({"kata_sim": []}), needs_hopper(lesson, path)
    card = next(card for card in CARDS if not card.lack(hopper, lesson.needs_ampere))
    compiler = Compiler(toolchain, card.target(toolchain.nvcc, hopper))
    outcome = compiler.compile(Source.of_answer(path, lesson.folder))
    assert isinstance(outcome, Unit), outcome.run.output


@pytest.mark.parametrize("command", commands("nvcc"))
def test_build_command_of_a_page_works(command, tmp_path):
    for name in ("lessons", "solutions"):
        (tmp_path / name).symlink_to(COURSE / name)
    _, *arguments = shlex.split(command.replace("-arch=native", "-arch=sm_75"))
    argv = [harness.build({"kata_sim": []}).nvcc, *arguments]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("command", commands("kata run"))
def test_program_that_a_page_runs_is_judged_and_prints(kata, command):
    done = kata(*shlex.split(command)[1:], cwd=COURSE)
    assert done.result["outcome"] in ("passed", "failed"), done.stderr
    assert done.stdout


def test_every_program_beside_a_lesson_is_named_by_a_command():
    sources = [*COURSE.glob("lessons/*/*.cu"), *COURSE.glob("solutions/*/*.cu")]
    programs = {str(path.relative_to(COURSE)) for path in sources if " main(" in path.read_text()}
    assert programs
    assert programs <= set(" ".join(commands("nvcc") + commands("kata run")).split())
