"""Putting a finding into words, from the templates in messages/."""

import functools
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cuda_katas.paths import COURSE, PACKAGE
from cuda_katas.result import Finding, Location

MAX_LOCATIONS = 4
#: The kinds of finding that a bad value, from any other fault, can lead to.
SYMPTOMS = ("wrong-result", "out-of-bounds")
#: Roles whose line is often in a wrapper that every array shares, so that its caller says more.
WRAPPED = ("allocation", "free")
#: Remarks on a run that are no findings, by name.
NOTES = {
    "timing": "The times from cudaEventElapsedTime are not a GPU's: on the simulator each launch "
    "or copy counts as 1 ms. `kata profile` estimates a kernel's speed.",
    "no-lines": "A finding has no line, since its file was compiled without debugging information. "
    "Give the host compiler -g; in CMake, -DCMAKE_CXX_FLAGS=-g.",
}


@functools.cache
def templates() -> dict[tuple[str, str], dict[str, Any]]:
    """Each table `[kind.variant]`, with its `message`, `details` and `help`."""
    return {
        (kind, variant): table
        for path in sorted((PACKAGE / "messages").glob("*.toml"))
        for kind, variants in tomllib.loads(path.read_text("utf-8")).items()
        for variant, table in variants.items()
    }


@functools.cache
def explanations() -> dict[str, Path]:
    """The page of the manual for each kind of finding."""
    return {path.stem: path for path in sorted(COURSE.glob("docs/students/findings/*.md"))}


def word(
    kind: str,
    variant: str,
    locations: Sequence[Location] = (),
    severity: str = "error",
    /,
    **facts: object,
) -> Finding:
    """A finding of the grader's own."""
    finding = Finding(kind, variant, severity, "", list(locations), facts=facts)
    return fill_in(finding, {place.role: [place] for place in reversed(locations)})


def fill_in(finding: Finding, roles: Mapping[str, Sequence[Location]]) -> Finding:
    """Set the message, details and help. `roles` has each role's lines, innermost first."""
    values = {"count": finding.count, **finding.facts}
    home = finding.locations[0].file if finding.locations else None
    for role, (place, *callers) in roles.items():
        called = f" (from {describe_line(callers[0], home)})" if callers and role in WRAPPED else ""
        values[f"{role}_line"] = describe_line(place, home) + called
    values.setdefault("array", _describe_array(values))

    def fill(template: str) -> str:
        try:
            return template.format_map(values)
        except KeyError:
            return ""

    table = templates().get((finding.kind, finding.variant), {})
    finding.message = fill(table.get("message", "")) or f"{finding.kind}: {finding.variant}"
    finding.details = [line for line in map(fill, table.get("details", [])) if line]
    finding.help = fill(table.get("help", ""))
    case = finding.facts.get("case")
    if case and not any(case in line for line in [finding.message, *finding.details]):
        finding.details.insert(0, f'case "{case}"')
    if part := finding.facts.get("part"):
        finding.details.insert(0, f'in the part "{part}"')
    return finding


def defer_to_causes(findings: Sequence[Finding]) -> None:
    """Advice on a symptom would mislead while an earlier error in its case can explain it."""
    kinds_by_case: dict[object, list[str]] = {}
    for finding in filter(lambda finding: finding.is_error, findings):
        kinds = kinds_by_case.setdefault((finding.facts.get("part"), finding.facts.get("case")), [])
        kinds.append(finding.kind)
        if finding.kind in SYMPTOMS and finding.kind != kinds[0]:
            finding.help = f"this may follow from the `{kinds[0]}` error above. Mend that first."
            if "uninitialized" in kinds:  # An unset value that is stored can look like no store.
                finding.message = finding.message.replace("was never written", "holds garbage")


def describe_line(place: Location, home: str | None) -> str:
    """As seen from the file `home`."""
    return f"line {place.line}" if place.file == home else f"{place.file}:{place.line}"


def _describe_array(values: Mapping[str, object]) -> str:
    space, name = values.get("space", "global"), values.get("name")
    if name:
        return f"{space} {values.get('noun', 'array')} `{name}`"
    if "allocation_line" in values:
        if values.get("noun", "array") not in ("array", "variable"):
            return f"the {values['noun']} of {values['allocation_line']}"
        kind = "" if space == "global" else f"{space} "
        return f"the {kind}allocation of {values['allocation_line']}"
    return f"{space} memory"
