"""Putting a finding into words, from the templates in messages/."""

import functools
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cuda_katas.paths import COURSE, PACKAGE
from cuda_katas.result import Finding, Location

MAX_LOCATIONS = 4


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
    return {path.stem: path for path in sorted(COURSE.glob("docs/findings/*.md"))}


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
    return fill_in(finding, {place.role: place for place in reversed(locations)})


def fill_in(finding: Finding, roles: Mapping[str, Location]) -> Finding:
    """Set the message, details and help. `roles` has the student's line for each role."""
    values = {"count": finding.count, **finding.facts}
    home = finding.locations[0].file if finding.locations else None
    for role, place in roles.items():
        values[f"{role}_line"] = describe_line(place, home)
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


def describe_line(place: Location, home: str | None) -> str:
    """As seen from the file `home`."""
    return f"line {place.line}" if place.file == home else f"{place.file}:{place.line}"


def _describe_array(values: Mapping[str, object]) -> str:
    space, name = values.get("space", "global"), values.get("name")
    if name:
        return f"{space} {values.get('noun', 'array')} `{name}`"
    if "allocation_line" in values:
        kind = "" if space == "global" else f"{space} "
        return f"the {kind}allocation of {values['allocation_line']}"
    return f"{space} memory"
