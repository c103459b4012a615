"""`kata check` and `kata bench`, as a user calls them."""

import re

import pytest
import sanitizers

from cuda_katas import gpu
from cuda_katas.errors import KataError
from cuda_katas.evaluate import Backend, Options, evaluate
from cuda_katas.lessons import find_lesson

LESSON = find_lesson("1")
SIGNATURE = "void matmul(const float* a, const float* b, float* c, int m, int k, int n)"
needs_no_gpu = pytest.mark.skipif(gpu.find_card() is not None, reason="there is a GPU")

#: One answer with many ways to go wrong, so that it is compiled once.
UNRULY = f"""\
#include <cstdio>
#include <cstdlib>
{SIGNATURE} {{
  const char how = *getenv("HOW");
  if (how == 'e') exit(0);
  if (how == 's') *static_cast<volatile int*>(nullptr) = 1;
  while (how == 'l') {{}}
  while (how == 'f') puts("and again");
}}
"""


@pytest.mark.parametrize("name", ["3", "03", "tiled_matmul", "lessons/03_tiled_matmul/"])
def test_lesson_is_found_by_number_name_or_folder(name):
    assert find_lesson(name).name == "03_tiled_matmul"


def test_mistyped_lesson_gets_a_suggestion():
    with pytest.raises(KataError, match="Did you mean 03_tiled_matmul"):
        find_lesson("tield_matmul")


def test_solution_passes_and_its_json_keeps_the_contract(kata):
    done = kata("check", "1", "--solution", "--backend", "sim")
    assert (done.status, done.findings, done.result["benchmarks"]) == (0, [], [])
    assert (done.result["format"], done.result["outcome"]) == (1, "passed")
    assert done.result["kernels"][0]["global_load_sectors"] > 0
    assert "Estimate" in done.stdout
    assert done.stdout.endswith("01_naive_matmul: passed on the simulator\n")
    assert "\x1b" not in done.stdout


def test_answer_is_taken_from_the_workspace_around_us(kata, write):
    answer = write("lessons/01_naive_matmul/exercise.cu", LESSON.stub.read_bytes())
    done = kata("check", cwd=answer.parent)
    assert (done.status, done.result["source"]) == (1, str(answer))
    assert "help:" in done.stdout


def test_byte_order_mark_and_crlf_change_nothing(write):
    clean = LESSON.solutions / "mistakes" / "no_guard.cu"
    saved = write(clean.name, b"\xef\xbb\xbf" + clean.read_bytes().replace(b"\n", b"\r\n"))

    def verdict(path):
        result = evaluate(LESSON, path, Backend.SIM)
        places = [[place.line for place in item.locations] for item in result.findings]
        return result.outcome, [item.message for item in result.findings], places

    assert verdict(saved) == verdict(clean)
    assert verdict(clean)[2][0]


def test_unchanged_file_is_not_run_again_and_a_changed_one_is(write):
    answer = write("exercise.cu", LESSON.stub.read_bytes())
    first, second = (evaluate(LESSON, answer, Backend.SIM) for _ in range(2))
    assert "run" in first.seconds
    assert "run" not in second.seconds
    assert first.findings == second.findings
    assert "run" in evaluate(LESSON, answer, Backend.SIM, seed=2).seconds
    answer.write_bytes(LESSON.solution.read_bytes())
    assert evaluate(LESSON, answer, Backend.SIM).passed


@pytest.mark.parametrize(
    ("how", "outcome", "found"),
    [
        ("exit", "failed", ("crash", "exit", [])),
        ("segfault", "failed", ("crash", "signal", [6])),
        ("loop", "timeout", ("hang", "time", [7])),
        ("flood", "failed", ("resource-limit", "output", [])),
    ],
)
def test_unruly_answer_is_a_clear_failure(kata, write, monkeypatch, how, outcome, found):
    if how == "loop":
        sanitizers.interrupts_a_host_loop()
    monkeypatch.setenv("HOW", how)
    done = kata("check", "1", "--file", write("a.cu", UNRULY), "--time-limit", "1")
    assert (done.status, done.result["outcome"], done.findings) == (1, outcome, [found])
    assert len(done.stdout) < 2000


def test_loop_on_the_host_is_stopped_long_before_the_time_limit(kata, write, monkeypatch):
    sanitizers.interrupts_a_host_loop()
    monkeypatch.setenv("HOW", "loop")
    done = kata("check", "1", "--file", write("a.cu", UNRULY))
    assert (done.result["outcome"], done.findings) == ("timeout", [("hang", "host-time", [7])])


def test_changed_signature_points_at_the_contract(write):
    result = evaluate(LESSON, write("a.cu", "void matmul(float* a) {}\n"), Backend.SIM)
    assert (result.outcome, result.errors[0].variant) == ("compile-error", "contract")


def test_library_call_that_no_case_reaches_is_not_allowed(write):
    code = (
        f'extern "C" int cublasSgemm_v2();\n{SIGNATURE} {{\n  if (n > 999) cublasSgemm_v2();\n}}\n'
    )
    (found,) = evaluate(LESSON, write("a.cu", code), Backend.SIM).findings
    assert (found.kind, found.locations[0].line) == ("not-allowed", 3)
    assert "`cublasSgemm`" in found.message


def test_sandbox_sees_every_command_that_touches_the_answer(write):
    programs = set()

    def sandbox(command):
        programs.add((command.runner or command.argv)[0].rpartition("/")[2])
        return command

    # The folder's name makes the text new, so that no cache answers for it.
    answer = write("a.cu", "")
    answer.write_text(f"// {answer} {answer.stat().st_mtime_ns}\n{SIGNATURE} {{}}\n")
    evaluate(LESSON, answer, Backend.SIM, options=Options(sandbox=sandbox))
    assert len(programs) == 4
    assert programs > {"nvcc", "ptxas", "program"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["99"], "no lesson '99'"),
        (["1", "--all"], "not both"),
        (["1", "--solution", "--file", "a.cu"], "--file"),
        (["1", "--file", "absent.cu"], "does not exist"),
        (["1", "--json", "absent/a.json"], "does not exist"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(kata, arguments, cause):
    done = kata("check", *arguments, judged=False)
    assert done.status == 2
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


@needs_no_gpu
@pytest.mark.parametrize("arguments", [["bench", "--all"], ["check", "1", "--backend", "gpu"]])
def test_measuring_needs_a_gpu(kata, arguments):
    done = kata(*arguments)
    assert (done.status, done.result) == (2, None)
    assert "no GPU" in done.stderr


@pytest.mark.parametrize(
    ("card", "obstacle"),
    [(gpu.Card("P100", (6, 0), 13), "older than"), (gpu.Card("T4", (7, 5), 12), "driver")],
)
def test_unusable_card_says_why(card, obstacle):
    assert obstacle in card.obstacle("13.0.88")
    assert gpu.Card("T4", (7, 5), 13).obstacle("12.4.131") is None


def test_one_part_runs_alone_and_an_unknown_one_is_refused(kata):
    done = kata("check", "25", "--solution", "--part", "backward")
    assert "Parts: forward not reached, backward passed" in done.stdout
    refused = kata("check", "25", "--solution", "--part", "sideways")
    assert (refused.status, "forward, backward" in refused.stderr) == (2, True)


def test_part_that_ends_the_check_has_failed(kata, write):
    stub = find_lesson("25").stub.read_text()
    aborting = re.sub(r"(void layer_norm_forward\([^{]*\{)", r"\1 __builtin_abort();", stub)
    done = kata("check", "25", "--file", write("aborting.cu", aborting))
    assert "Parts: forward failed, backward not reached" in done.stdout
