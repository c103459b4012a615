"""The verdict on one file, as docs/reference/result-json.md describes it."""

import json
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

from cuda_katas import schema
from cuda_katas.tracing.records import Trace

#: A JSON object on its way to or from a file.
Record = dict[str, Any]


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    COMPILE_ERROR = "compile-error"
    TIMEOUT = "timeout"
    UNSUPPORTED = "unsupported"
    ERROR = "error"


@dataclass(frozen=True)
class Location:
    file: str  #: Relative to the folder of the judged file.
    line: int
    path: str  #: Absolute.
    role: str = ""  #: What happened here, such as "write"; "caller" for a frame further out.
    also: str = ""  #: A second role of the same line, as when it races with itself.


@dataclass
class Finding:
    kind: str
    variant: str
    severity: str
    message: str
    locations: list[Location] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    help: str = ""
    count: int = 1
    facts: dict[str, schema.Fact] = field(default_factory=dict)

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    @property
    def is_overtime(self) -> bool:
        return self.kind == "hang" and self.variant in ("time", "host-time")

    @property
    def is_repeatable(self) -> bool:
        """False where the machine's load or state may be the cause."""
        return self.kind not in ("internal", "crash", "resource-limit") and not self.is_overtime


@dataclass
class Result:
    format: int = 1
    outcome: Outcome = Outcome.PASSED
    lesson: str | None = None
    source: str = ""
    seed: int | None = None
    backends: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    compiler_warnings: list[Finding] = field(default_factory=list)
    parts: list[schema.Part] = field(default_factory=list)
    cases: list[schema.Case] = field(default_factory=list)
    budgets: list[schema.Budget] = field(default_factory=list)
    kernels: list[schema.Kernel] = field(default_factory=list)
    estimates: list[schema.Estimate] = field(default_factory=list)
    gpu: str = "h100"
    benchmarks: list[schema.Benchmark] = field(default_factory=list)
    device: schema.Device | None = None
    error_maps: list[schema.ErrorMap] = field(default_factory=list)
    pictures: list[schema.Picture] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)
    output: str = ""
    output_case: str | None = None  #: The case that printed it.
    notes: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    trace: Trace | None = None  #: Of a run that was traced. It is no part of the record.

    @property
    def passed(self) -> bool:
        return self.outcome is Outcome.PASSED

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_error]

    @property
    def exit_code(self) -> int:
        """0 passed; 1 the code did not pass; 2 it could not be judged."""
        unjudged = self.outcome in (Outcome.UNSUPPORTED, Outcome.ERROR)
        # A lesson sets its limits to suit its cases. Any other program may simply be long.
        unproven = self.outcome is Outcome.TIMEOUT and self.lesson is None
        return 2 if unjudged or unproven else int(not self.passed)

    def add(self, findings: list[Finding]) -> None:
        """Fold repeats, put causes first and otherwise keep the order found, and judge again."""
        folded: dict[object, Finding] = {}
        for finding in self.findings + findings:
            places = frozenset((place.path, place.line) for place in finding.locations)
            key = (finding.kind, finding.variant, finding.severity, finding.message, places)
            if folded.setdefault(key, finding) is not finding:
                folded[key].count += finding.count
        # Even a warning says more of why a program gave up than its exit status does.
        self.findings = sorted(
            folded.values(),
            key=lambda finding: (finding.kind == "exit-status", not finding.is_error),
        )
        self.outcome = _outcome_of(self.errors)

    def to_record(self) -> Record:
        record = asdict(replace(self, trace=None))
        del record["trace"]
        return record

    def to_json(self) -> str:
        return json.dumps(self.to_record())

    @classmethod
    def from_record(cls, record: Record) -> Self:
        values: Record = record | {"outcome": Outcome(record["outcome"])}
        for name in ("findings", "compiler_warnings"):
            values[name] = [
                Finding(**item | {"locations": [Location(**at) for at in item["locations"]]})
                for item in record[name]
            ]
        return cls(**values)

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls.from_record(json.loads(text))


def _outcome_of(errors: list[Finding]) -> Outcome:
    kinds = {finding.kind for finding in errors}
    if "internal" in kinds:
        return Outcome.ERROR
    if "unsupported" in kinds:
        return Outcome.UNSUPPORTED
    if "compile-error" in kinds:
        return Outcome.COMPILE_ERROR
    if kinds == {"too-long"} or any(finding.is_overtime for finding in errors):
        return Outcome.TIMEOUT
    return Outcome.FAILED if errors else Outcome.PASSED
