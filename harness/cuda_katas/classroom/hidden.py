"""Keeping the cases that only grading sees out of what a student is shown."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from cuda_katas.result import Finding, Result

Event = TypeVar("Event", bound=Mapping[str, object])


def for_students(result: Result) -> Result:
    """Of a hidden case there remain the kind of each finding and its line."""
    if not any(case["hidden"] for case in result.cases) and not any(
        finding.facts.get("hidden") for finding in result.findings
    ):
        return result

    return replace(
        result,
        findings=[_bare(it) if it.facts.get("hidden") else it for it in result.findings],
        cases=_shown(result.cases),
        budgets=_shown(result.budgets),
        kernels=_shown(result.kernels),
        error_maps=_shown(result.error_maps),
        pictures=_shown(result.pictures),
        output="",  # An answer can print its inputs.
    )


def _shown(records: list[Event]) -> list[Event]:
    return [record for record in records if not record.get("hidden")]


def _bare(finding: Finding) -> Finding:
    return Finding(
        finding.kind,
        "hidden",
        finding.severity,
        "found in a case that only grading runs",
        finding.locations[:1],
        help="Does your answer hold for every input that exercise.hpp allows?",
    )
