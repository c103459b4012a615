"""Keeping the cases that only grading sees out of what a student is shown."""

from dataclasses import replace

from cuda_katas.result import Finding, Record, Result


def for_students(result: Result) -> Result:
    """Of a hidden case there remain the kind of each finding and its line."""
    if not any(case["hidden"] for case in result.cases) and not any(
        finding.facts.get("hidden") for finding in result.findings
    ):
        return result

    def shown(records: list[Record]) -> list[Record]:
        return [record for record in records if not record.get("hidden")]

    return replace(
        result,
        findings=[_bare(it) if it.facts.get("hidden") else it for it in result.findings],
        cases=shown(result.cases),
        budgets=shown(result.budgets),
        kernels=shown(result.kernels),
        error_maps=shown(result.error_maps),
        pictures=shown(result.pictures),
        output="",  # An answer can print its inputs.
    )


def _bare(finding: Finding) -> Finding:
    return Finding(
        finding.kind,
        "hidden",
        finding.severity,
        "found in a case that only grading runs",
        finding.locations[:1],
        help="Does your answer hold for every input that exercise.hpp allows?",
    )
