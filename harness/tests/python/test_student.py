"""A student's workspace, progress and hints. Verdicts are made by hand, so nothing is compiled."""

import errno
import json
import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from cuda_katas.cli import make_app
from cuda_katas.errors import KataError
from cuda_katas.files import text_of
from cuda_katas.judging.source import OwnFiles, Source
from cuda_katas.lessons import all_lessons, find_lesson
from cuda_katas.paths import COURSE
from cuda_katas.render.standing import other_tracks
from cuda_katas.result import Finding, Location, Result
from cuda_katas.student import progress
from cuda_katas.student.workspace import Workspace

LESSONS = all_lessons()
LESSON = find_lesson("3")
MINE = b"\xef\xbb\xbf// mine\r\n"


def kata(*arguments, **settings):
    return CliRunner().invoke(
        make_app(*arguments[:1]), arguments, catch_exceptions=False, **settings
    )


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    root = tmp_path / "mes leçons"
    kata("init", str(root))
    monkeypatch.chdir(root)
    return Workspace(root)


def checked(workspace, lesson=LESSON, kind=None, ms=None):
    """Record a verdict on the answer: a failure of this kind, or a pass in this estimated time."""
    answer = workspace.answer(lesson)
    result = Result(lesson=lesson.name, source=str(answer), sources={answer.name: text_of(answer)})
    if kind:
        place = Location(answer.name, 14, str(answer))
        result.add([Finding(kind, "other", "error", f"a [bold]{kind}", [place])])
    if ms:
        figures = dict.fromkeys(["gflops", "gbs", "peak_gflops", "peak_gbs"], 1)
        card = {"ms": ms, "gpu_name": "H100", **figures}
        result.estimates = [{"name": "tiled", "cards": {"h100": card}}]
    progress.record(workspace, lesson, result)
    return result


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_init_hands_out_the_lessons_and_no_answers(workspace):
    names = {path.name for path in workspace.folder(LESSON).iterdir()}
    assert names >= {"README.md", "exercise.cu", "exercise.hpp", "tiles.svg"}
    everything = {path.name for path in workspace.root.rglob("*")}
    assert not everything & {"solutions", "solution.cu", "check.cpp", "lesson.toml", "baseline.cu"}
    assert "stub.cu" not in everything
    assert not any(map(workspace.is_started, LESSONS))


def test_init_again_adds_and_updates_but_loses_nothing(workspace):
    workspace.answer(LESSON).write_bytes(MINE)
    text = workspace.folder(LESSON) / "README.md"
    text.write_text("my notes")
    workspace.folder(LESSONS[-1]).rename("elsewhere")
    with pytest.raises(KataError, match=r"kata init \."):
        workspace.existing_answer(LESSONS[-1])

    assert "Added 1 lesson here." in kata("init", ".").stdout
    assert workspace.answer(LESSON).read_bytes() == MINE
    assert workspace.existing_answer(LESSONS[-1]).read_bytes() == LESSONS[-1].stub.read_bytes()
    assert text.read_bytes() == (LESSON.folder / "README.md").read_bytes()
    assert (workspace.root / "backups" / LESSON.name / "README-1.md").read_text() == "my notes"

    before = snapshot(workspace.root)
    assert "every lesson already" in kata("init", ".").stdout
    assert snapshot(workspace.root) == before


def test_hints_go_one_stage_further_and_then_name_the_solution(workspace):
    for stage in (1, 2, 3, 3):
        shown = kata("hint", "3").stdout
        assert [hint in shown for hint in LESSON.hints] == [i < stage for i in range(3)]
    assert "kata solution 3" in shown


def test_hint_starts_from_the_last_finding(workspace):
    workspace.answer(LESSON).write_bytes(MINE)
    checked(workspace, kind="race")
    first, second = kata("hint").stdout, kata("hint").stdout
    assert "a [bold]race (line 14)" in first
    assert LESSON.finding_hints["race"] in first
    assert (LESSON.hints[0] in first, LESSON.hints[0] in second) == (False, True)

    checked(workspace, kind="uninitialized")
    third = kata("hint").stdout
    assert LESSON.finding_hints["uninitialized"] in third
    assert LESSON.hints[1] not in third


def test_list_shows_states_and_personal_bests(workspace):
    workspace.answer(LESSONS[1]).write_bytes(MINE)
    for ms in (9.0, 5.0, 5.0, 7.0):
        checked(workspace, ms=ms)
    standing = progress.load(workspace).of(LESSON)
    assert [best.ms for best in standing.bests] == [5.0, 7.0]
    assert [standing.time_to_beat(best) for best in standing.bests] == [7.0, 5.0]
    checked(workspace, kind="race", ms=1.0)

    rows = [" ".join(line.split()) for line in kata("list").stdout.splitlines()]
    assert rows[1:4] == ["Foundations", "0 first_kernel to do", "1 naive_matmul 0 started"]
    assert rows[5] == "> 3 tiled_matmul 2 passed before 5 ms, estimated, H100"
    assert rows[7:9] == ["4 bank_conflicts 3 to do", "5 thread_pointers 4 later"]
    assert rows[-1].endswith(f"1 of {len(LESSONS)} passed")


def test_what_is_offered_next_is_open_and_the_other_tracks_are_named():
    needs = {0: [], 1: [0], 2: [1], 3: [1], 4: [2, 3], 5: [3], 6: [1]}
    lessons = [
        replace(LESSON, folder=Path(f"{number}_x"), needs=its, track="aabcccd"[number])
        for number, its in needs.items()
    ]
    state = progress.Progress()

    def after(number):
        state.of(lessons[number]).passed = True
        return state.next_to_pass(lessons, lessons[number])

    assert state.next_to_pass(lessons, lessons[4]).number == 4
    assert after(0).number == 1
    assert other_tracks(lessons, state, after(1)) == "\nAlso open: 3 (c), 6 (d)."
    assert [after(number).number for number in (3, 5, 6, 2)] == [5, 6, 2, 4]
    assert after(4) is None


def test_skipped_lessons_come_round_again(workspace):
    checked(workspace, LESSONS[0])
    checked(workspace, LESSONS[-1])
    assert kata("hint").stdout.startswith("Lesson 1:")


def test_solution_asks_first_until_the_lesson_is_passed(workspace):
    code = LESSON.solution.read_text().splitlines()[-2]
    refused = kata("solution", "3", input="n\n")
    assert (refused.exit_code, code in refused.output) == (1, False)
    assert code not in kata("solution", "3").output
    assert code in kata("solution", "3", input="y\n").stdout
    checked(workspace)
    shown = kata("solution").stdout
    assert code in shown
    assert "Why the solution works" in shown


def test_reset_keeps_every_earlier_answer_and_the_bests(workspace):
    answer = workspace.answer(LESSON)
    for content in (MINE, b"// another\n"):
        answer.write_bytes(content)
        checked(workspace, ms=5.0)
        backup = kata("reset", "3").stdout.split()[-1]
        assert answer.read_bytes() == LESSON.stub.read_bytes()
        assert (workspace.root / backup).read_bytes() == content
    answer.unlink()
    assert "kept" not in kata("reset", "3").stdout
    assert answer.exists()
    assert list(snapshot(workspace.root / "backups").values()).count(MINE) == 1
    standing = progress.load(workspace).of(LESSON)
    assert (standing.passed, len(standing.bests)) == (False, 1)


def test_submit_packs_what_was_started_and_says_how_it_stands(workspace):
    with pytest.raises(KataError, match="nothing to submit"):
        kata("submit")
    for lesson in LESSONS[1:4]:
        workspace.answer(lesson).write_bytes(MINE)
        checked(workspace, lesson, kind="race" if lesson == LESSON else None)
    workspace.answer(LESSONS[2]).write_text("// changed since\n")
    header = workspace.folder(LESSON) / "mine.cuh"
    header.write_text("")
    os.utime(header, (0, 0))

    lines = kata("submit").stdout.splitlines()
    assert [line.split(": ")[1] for line in lines[1:]] == [
        "passed",
        "not checked as it is now",
        "failed",
    ]
    with zipfile.ZipFile("kata-submission.zip") as archive:
        answers = [f"{lesson.name}/exercise.cu" for lesson in LESSONS[1:4]]
        assert archive.namelist() == [*answers, f"{LESSON.name}/mine.cuh", "kata-submission.json"]
        assert archive.read(answers[0]) == MINE


def test_submit_packs_what_an_answer_includes_from_other_folders(workspace):
    workspace.answer(LESSON).write_text('#include "exercise.hpp"\n#include "src/a.cuh"\n')
    (workspace.folder(LESSON) / "src").mkdir()
    (workspace.folder(LESSON) / "src" / "a.cuh").write_text('#include "../../shared.inl"')
    (workspace.root / "lessons" / "shared.inl").write_text("")
    kata("submit")
    with zipfile.ZipFile("kata-submission.zip") as archive:
        assert archive.namelist()[1:-1] == [f"{LESSON.name}/src/a.cuh", "shared.inl"]


@pytest.mark.parametrize("damage", [('"lessons"', ""), ('"passed",', '"odd",')])
def test_submit_needs_no_progress_file(workspace, damage):
    workspace.answer(LESSON).write_bytes(MINE)
    checked(workspace)
    file = workspace.root / ".progress" / "progress.json"
    file.write_text(file.read_text().replace(*damage))
    done = kata("submit")
    assert (done.exit_code, "is damaged" in done.stderr) == (0, True)
    with zipfile.ZipFile("kata-submission.zip") as archive:
        assert archive.read(f"{LESSON.name}/exercise.cu") == MINE


def test_submit_will_not_write_over_an_answer(workspace):
    with pytest.raises(KataError, match=r"\.zip"):
        kata("submit", "3", "--out", str(workspace.answer(LESSON)))


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_full_disk_or_ctrl_c_loses_neither_progress_nor_an_answer(workspace, monkeypatch, fault):
    workspace.answer(LESSON).write_bytes(MINE)
    checked(workspace)
    before = snapshot(workspace.root)

    def fail(_):
        raise fault

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(fault)):
        progress.start_again(workspace, LESSON)
    with pytest.raises(type(fault)), progress.updating(workspace) as state:
        state.lessons.clear()
    if isinstance(fault, OSError):
        assert "not saved" in checked(workspace, LESSONS[0]).notes[0]
    assert snapshot(workspace.root) == before


def test_terminals_at_once_lose_no_pass(workspace):
    # A file lock belongs to an open file, so threads contend for it just as processes do.
    with ThreadPoolExecutor(len(LESSONS)) as pool:
        list(pool.map(lambda lesson: checked(workspace, lesson), LESSONS))
    assert progress.load(workspace).next_to_pass(LESSONS, LESSON) is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"format": 1, "less', "damaged"), ("[]", "damaged"), (json.dumps({"format": 2}), "newer")],
)
def test_unreadable_progress_is_named_and_left_alone(workspace, content, cause):
    checked(workspace)
    stored = workspace.root / ".progress" / "progress.json"
    stored.write_text(content)
    with pytest.raises(KataError, match=cause):
        kata("list")
    assert cause in checked(workspace).notes[0]
    assert stored.read_text() == content


@pytest.mark.parametrize("command", ["watch", "hint", "solution", "reset", "submit", "report"])
def test_command_has_examples_and_suggests_a_lesson(workspace, command):
    assert f"kata {command} " in " ".join(
        kata(command, "--help").stdout.split("Examples:")[1].split()
    )
    with pytest.raises(KataError, match="Did you mean 04_bank_conflicts"):
        kata(command, "bank_conflcts")


@pytest.mark.parametrize(
    ("typed", "offered"), [("hi", "hint"), ("hint 03", LESSON.name), ("reset til", "tiled_matmul")]
)
def test_shell_completes_commands_and_lessons(typed, offered):
    words = {"COMP_WORDS": f"kata {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = os.environ | words | {"_KATA_COMPLETE": "complete_bash"}
    printed = subprocess.check_output([sys.executable, COURSE / "kata"], env=environment, text=True)
    assert printed.split() == [offered]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_checked_answer_is_known_again_however_its_lines_end(workspace, ending):
    answer = workspace.answer(LESSON)
    answer.write_bytes(b"// one" + ending + b"// two" + ending)
    files = OwnFiles(answer)
    files.add(Source.of_answer(answer, LESSON.folder), "stage")
    progress.record(workspace, LESSON, Result(source=str(answer), sources=files.texts()))
    assert progress.load(workspace).of(LESSON).is_about(answer)
