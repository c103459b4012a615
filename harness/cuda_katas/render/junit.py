"""JUnit XML, which CI services display. A failure is the answer's; an error needs a person."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cuda_katas.render.transcript import transcript
from cuda_katas.result import Result

#: XML cannot hold these, even escaped.
FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Fault = Literal["failure", "error", "skipped"]
COUNTS: dict[Fault, str] = {"failure": "failures", "error": "errors", "skipped": "skipped"}


@dataclass(frozen=True)
class Case:
    name: str
    fault: Fault | None = None
    message: str = ""
    details: str = ""
    seconds: float = 0

    @classmethod
    def of(cls, result: Result) -> Self:
        faults: list[Fault | None] = [None, "failure", "error"]
        message = result.errors[0].message if result.errors else ""
        seconds = sum(result.seconds.values())
        return cls(
            result.lesson or "", faults[result.exit_code], message, transcript(result), seconds
        )


def junit_xml(suites: Mapping[str, Sequence[Case]]) -> bytes:
    root = Element("testsuites", _counts([case for cases in suites.values() for case in cases]))
    for name, cases in suites.items():
        suite = SubElement(root, "testsuite", _counts(cases), name=name)
        for case in cases:
            test = SubElement(
                suite, "testcase", classname=name, name=case.name, time=f"{case.seconds:.3f}"
            )
            if case.fault:
                SubElement(test, case.fault, message=case.message).text = case.details
            else:
                SubElement(test, "system-out").text = case.details
    indent(root)
    text = FORBIDDEN.sub("\N{REPLACEMENT CHARACTER}", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _counts(cases: Sequence[Case]) -> dict[str, str]:
    faults = [case.fault for case in cases]
    return {"tests": str(len(cases))} | {it: str(faults.count(tag)) for tag, it in COUNTS.items()}
