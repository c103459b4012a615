"""What the manual shows is so: its commands run, and its quotations come from real runs."""

import re
import subprocess
import sys

import pytest
from rich.console import Console

from cuda_katas.evaluate import Backend, evaluate
from cuda_katas.lessons import all_lessons, find_lesson
from cuda_katas.mistakes import whole_text
from cuda_katas.paths import COURSE
from cuda_katas.program import Program, run_program
from cuda_katas.render import verdict
from cuda_katas.student.workspace import Workspace
from cuda_katas.wording import explanations, templates

BLOCK = re.compile(r"(<!-- not run -->\n+)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page):
    """Each as (language, lines). Output that follows a block which is not run goes with it."""
    skipping = False
    for not_run, language, text in BLOCK.findall(page.read_text()):
        skipping = bool(not_run) or (skipping and language == "text")
        if not skipping:
            yield language, text.splitlines()


def assert_quotes(lines, text):
    """`...` stands for anything, and spacing is free."""
    squeezed = " ".join(text.split())
    for line in lines:
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
        assert re.search(pattern, squeezed), f"{line!r} is not in:\n{text}"


def follow(page, folder):
    """Type the page's commands into a shell. Returns how many there were."""
    output, count = "", 0
    for language, lines in blocks(page):
        if language == "text":
            assert_quotes(lines, output)
        elif language == "sh":
            output = ""
            for line in lines:
                if not line.startswith("./kata test"):
                    output += run_line(line, folder)
                    count += 1
    return count


def run_line(line, folder):
    command = line.replace("./kata", f"'{sys.executable}' '{COURSE / 'kata'}'")
    done = subprocess.run(command, shell=True, cwd=folder, input="", capture_output=True, text=True)
    output = done.stdout + done.stderr
    # A failure is expected only where it is a verdict on the code.
    assert done.returncode == 0 or (done.returncode == 1 and ": failed" in output), line + output
    return output


@pytest.mark.parametrize("page", ["README.md", "docs/students/getting-started.md"])
def test_a_first_page_can_be_followed(page, tmp_path):
    Workspace(tmp_path).furnish(all_lessons())
    (tmp_path / "solutions").symlink_to(COURSE / "solutions")
    assert follow(COURSE / page, tmp_path) >= 4


def test_every_kind_of_finding_is_in_the_manual():
    index = (COURSE / "docs" / "students" / "findings.md").read_text()
    for kind in {kind for kind, _ in templates()}:
        assert (f"(findings/{kind}.md)" if kind in explanations() else f"`{kind}`") in index


@pytest.mark.parametrize("kind", explanations())
def test_a_findings_page_shows_a_real_bug_its_message_and_its_fix(kind):
    """That the mended file passes is for the tests of the programs and of the course to say."""
    page = explanations()[kind]
    faulty, mended = (COURSE / name for name in re.findall(r"`(\S+/\S+\.cu)`", page.read_text()))
    shown = dict(blocks(page))
    source = whole_text(faulty).splitlines()
    for number, code in re.findall(r"^ ?(\d+)(.*)", "\n".join(shown["cuda"]), re.MULTILINE):
        assert_quotes([code], source[int(number) - 1])
    for path, other_side in [(faulty, "+"), (mended, "-")]:
        assert_quotes(
            [line[1:] for line in shown["diff"] if line[0] != other_side], whole_text(path)
        )

    if faulty.parent.name == "mistakes":
        result = evaluate(find_lesson(faulty.parents[1].name), faulty, Backend.SIM)
    else:
        result = run_program(Program([faulty]))
    screen = Console(width=160)
    with screen.capture() as terminal:
        verdict.show(screen, result)
    assert_quotes([*shown["text"], f"`kata explain {kind}`"], terminal.get())


def test_explain_takes_a_kind_as_it_was_printed_and_lists_them_otherwise(kata):
    assert "atomicAdd" in kata("explain", "[race]", judged=False).stdout
    refused = kata("explain", "../commands", judged=False)
    assert refused.status == 2
    assert "out-of-bounds" in refused.stderr
