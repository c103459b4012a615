"""A result as plain text, for someone who does not have this machine's paths."""

import io
from dataclasses import replace

from rich.console import Console

from cuda_katas.render.verdict import show
from cuda_katas.result import Finding, Result

WIDTH = 100


def transcript(result: Result) -> str:
    def by_file_name(findings: list[Finding]) -> list[Finding]:
        return [
            replace(finding, locations=[replace(at, path=at.file) for at in finding.locations])
            for finding in findings
        ]

    text = io.StringIO()
    screen = Console(
        file=text, width=WIDTH, color_system=None, markup=False, emoji=False, highlight=False
    )
    findings, warnings = by_file_name(result.findings), by_file_name(result.compiler_warnings)
    show(screen, replace(result, findings=findings, compiler_warnings=warnings))
    return text.getvalue()
