"""Results, the wording of findings, and how they are shown. Nothing here is compiled."""

import json
import re
import runpy
import string

import pytest

from cuda_katas import schema
from cuda_katas.commands.common import combine
from cuda_katas.judging.events import EventLog, choose_locations
from cuda_katas.judging.kernels import merge_launches
from cuda_katas.judging.source import OwnFiles, Source
from cuda_katas.paths import COURSE
from cuda_katas.render.findings import render_finding
from cuda_katas.result import Finding, Location, Outcome, Result
from cuda_katas.wording import Template, WordingError, fill_in, templates, word


def at(line, role="", file="a.cu"):
    return Location(file, line, f"/course/{file}", role)


def finding(kind, variant="", severity="error", lines=()):
    return Finding(kind, variant, severity, kind, [at(line) for line in lines])


def result_with(*findings, lesson=None):
    result = Result(lesson=lesson)
    result.add(list(findings))
    return result


@pytest.mark.parametrize(
    ("found", "outcome", "in_lesson", "in_program"),
    [
        (finding("race", severity="warning"), "passed", 0, 0),
        (finding("race"), "failed", 1, 1),
        (finding("hang", "deadlock"), "failed", 1, 1),
        (finding("compile-error"), "compile-error", 1, 1),
        (finding("too-long", "budget"), "timeout", 1, 2),
        (finding("hang", "time"), "timeout", 1, 2),
        (finding("unsupported"), "unsupported", 2, 2),
        (finding("internal"), "error", 2, 2),
    ],
)
def test_outcome_and_exit_code(found, outcome, in_lesson, in_program):
    assert result_with(found).outcome == outcome
    assert result_with(found, lesson="01_x").exit_code == in_lesson
    assert result_with(found).exit_code == in_program


def test_errors_come_first_in_the_order_found_and_repeats_fold():
    result = result_with(
        finding("race", severity="warning", lines=[1]),
        finding("race", lines=[2, 3]),
        finding("misaligned", lines=[4]),
        finding("race", lines=[3, 2]),
    )
    summary = [(item.kind, item.severity, item.count) for item in result.findings]
    assert summary == [("race", "error", 2), ("misaligned", "error", 1), ("race", "warning", 1)]


def test_result_survives_json():
    result = result_with(finding("race", lines=[2, 3]))
    assert Result.from_json(result.to_json()) == result


def test_combined_result_has_the_worst_outcome():
    timed = Result(lesson="01_x", benchmarks=[{"name": "naive"}], device={"name": "T4"})
    record = combine([timed, result_with(finding("race"), lesson="02_y")])
    assert record["outcome"] is Outcome.FAILED
    assert record["benchmarks"] == [{"name": "naive", "lesson": "01_x"}]
    assert record["device"] == {"name": "T4"}


def test_both_sides_come_before_their_callers():
    write = [at(1, "write"), at(2, "caller"), at(3, "caller"), at(4, "caller")]
    read = [at(5, "read"), at(2, "caller")]
    assert [place.line for place in choose_locations([write, read])] == [1, 5, 2, 3]


def test_every_template_is_well_formed():
    for name, table in templates().items():
        assert "_line}" not in table.message, name  # There may be no such line.
        for text in [table.message, *table.details, table.help, *table.after.values()]:
            fields = [field for _, field, _, _ in string.Formatter().parse(text)]
            assert all(field is None or field.isidentifier() for field in fields), name


@pytest.mark.parametrize(
    ("facts", "array"),
    [
        ({"space": "shared", "name": "tile"}, "shared array `tile`"),
        ({"space": "local", "name": "sum", "noun": "variable"}, "local variable `sum`"),
        ({"space": "global", "name": ""}, "the allocation of util.cuh:21"),
    ],
)
def test_wording_fills_a_template(monkeypatch, facts, array):
    table = Template("race on {array}", ["{write_line}: writes", "{absent}"], optional=["absent"])
    monkeypatch.setitem(templates(), ("race", "sample"), table)
    roles = {"write": [at(12, "write")], "allocation": [at(21, "allocation", "util.cuh")]}
    raw = Finding("race", "sample", "error", "", [at(12)], facts=facts | {"case": "edges"})
    worded = fill_in(raw, roles)
    assert worded.message == f"race on {array}"
    assert worded.details == ['case "edges"', "line 12: writes"]


def test_missing_fact_is_an_error_of_ours_that_costs_no_verdict(tmp_path):
    with pytest.raises(WordingError, match="`hang: time` lacks seconds"):
        word("hang", "time")
    event = {"event": "finding", "token": "", "kind": "hang", "variant": "time", "count": 1}
    event |= {"severity": "warning", "facts": {}, "locations": []}
    result = Result()
    EventLog(json.dumps(event).encode(), "", tmp_path, OwnFiles(tmp_path)).add_to(result)
    assert [(it.kind, it.variant) for it in result.findings][1:] == [("internal", "wording")]
    assert result.passed


def test_the_cpp_records_are_in_step_with_the_schema():
    script = runpy.run_path(str(COURSE / "harness" / "events" / "write_schema.py"))
    for path, text in script["generated_files"]().items():
        assert path.read_text() == text, "run harness/events/write_schema.py"


def test_every_event_is_sent_as_a_record_of_the_schema():
    sources = (COURSE / "harness").rglob("*.cpp")
    assert [it.name for it in sources if re.search(r'events::emit\(\s*"', it.read_text())] == [
        "schema.cpp"
    ]


def test_finding_is_shown_as_a_compiler_would_and_text_stays_text():
    shown = Finding(
        "race", "", "error", "race on [bold]x", [at(2), at(9, "caller")], ["who"], "why"
    )
    text = render_finding(shown, {"a.cu": "\n  x[i] = 1;  // \x1b[2J\n"}).plain
    assert text.splitlines() == [
        "/course/a.cu:2: error: race on [bold]x [race]",
        "     2 | x[i] = 1;  // \N{REPLACEMENT CHARACTER}[2J",
        "  who",
        "  reached through line 9",
        "  help: why",
    ]


def test_report_keeps_own_frames_and_ignores_lines_without_the_token(write):
    path = write("my file.cu", "")
    files = OwnFiles(path)
    files.add(Source.of_program(path, [], []), "/stage")
    frames = [
        {"file": "/cuda/include/device_atomic_functions.hpp", "line": 100},
        {"file": "/stage/include0/util.cuh", "line": 3},
        {"file": "/stage/my_file.cu", "line": 7},
    ]
    event = {"event": "finding", "kind": "race", "variant": "x", "severity": "error", "count": 1}
    event |= {"facts": {}, "locations": [{"role": "write", "device": frames, "host": []}]}
    lines = [event | {"token": "secret"}, {"event": "done", "passed": True, "token": "guess"}]
    raw = "\n".join(map(json.dumps, lines)).encode() + b'\n{"cut sho'

    report, result = EventLog(raw, "secret", path, files), Result()
    report.add_to(result)
    assert report.last(schema.Done) is None
    places = [(place.file, place.line, place.role) for place in result.findings[0].locations]
    assert places == [("util.cuh", 3, "write"), ("my file.cu", 7, "caller")]


def test_launches_of_a_kernel_add_up():
    def launch(name, instructions, grid):
        line = {"file": "a.cu", "line": 5, "flops": instructions}
        shape = {"name": name, "grid": grid, "registers": 32}
        return shape | {"warp_instructions": instructions, "lines": [line], "arrays": []}

    first, second = merge_launches([launch("f", 1, [1]), launch("g", 2, [2]), launch("f", 4, [4])])
    assert first == launch("f", 5, [4]) | {"launches": 2}
    assert second == launch("g", 2, [2]) | {"launches": 1}
