"""What a whole program may do on purpose. A lesson's answer has no such excuses."""

import re
from dataclasses import replace

from cuda_katas.result import Finding, Location, Result

INTENDED_RACE = re.compile(r"(//|/\*).*\bkata: *intended race\b", re.IGNORECASE)


def excuse(result: Result) -> None:
    """Drop the races that a comment accepts, and soften the refused launches that were handled."""
    found, result.findings = result.findings, []
    accepted = {id(it): place for it in found if (place := _accepting_comment(it, result))}
    for file, line in sorted({(place.file, place.line) for place in accepted.values()}):
        result.notes.append(f"{file}:{line}: a race on this line is accepted, as its comment asks.")
    result.add(_soften_refusals([it for it in found if id(it) not in accepted]))


def _accepting_comment(finding: Finding, result: Result) -> Location | None:
    for place in finding.locations if finding.kind == "race" else []:
        text = result.sources.get(place.file, "").split("\n")[place.line - 1 : place.line]
        if place.role != "allocation" and INTENDED_RACE.search("".join(text)):
            return place
    return None


def _soften_refusals(findings: list[Finding]) -> list[Finding]:
    """Only if all went well: any other error may be what the missing launch led to."""
    refusals = [it for it in findings if it.kind == "invalid-launch"]
    handled = {tuple(it.locations): it.message for it in refusals if it.variant == "handled"}
    kept = [it for it in findings if it not in refusals or it.variant != "handled"]
    errors = [it for it in kept if it.is_error]
    if not all(it in refusals and tuple(it.locations) in handled for it in errors):
        return kept
    return [
        replace(it, severity="warning", details=[*it.details, handled[tuple(it.locations)]])
        if it.is_error
        else it
        for it in kept
    ]
