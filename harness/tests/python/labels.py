"""The labels of a file that is wrong on purpose.

Its first line is `// expect: KIND`, with `|` between kinds that are equally right, and with
`(a warning)` after it if that is no error. Where the finding must name a line, the lines that would
do end in `// <- here`.
"""

from pathlib import Path

from cuda_katas.mistakes import whole_text
from cuda_katas.paths import COURSE, private_course
from cuda_katas.render.findings import render_finding


def describe(result):
    findings = [render_finding(finding, result.sources).plain for finding in result.findings]
    return "\n".join([result.outcome, *findings])


def assert_gets_its_finding(path, result):
    lines = whole_text(path).splitlines()
    assert lines[0].startswith("// expect: ")
    expected, is_warning, _ = lines[0].removeprefix("// expect: ").partition(" (a warning)")
    kinds = expected.split("|")
    marked = {number for number, line in enumerate(lines, 1) if "<- here" in line}

    found = [finding for finding in result.findings if finding.is_error != bool(is_warning)]
    assert found, describe(result)
    first = found[0]
    assert {first.kind, f"{first.kind}.{first.variant}"} & {*kinds}, describe(result)
    blamed = {place.line for place in first.locations if place.file == path.name}
    assert not marked or marked & blamed, f"marked {marked}\n{describe(result)}"
    for finding in result.findings:
        for place in finding.locations:
            assert {COURSE, private_course()} & {*Path(place.path).parents}, finding
        assert finding.kind != "internal", describe(result)
