"""Faults that leave no trace in a run, and that nvcc only warns of.

It also warns of code that never runs, such as a template's dead branch, or the host's side of a
`__host__ __device__` function. So a warning counts only if the object file bears it out.
"""

import functools
import re
from collections.abc import Sequence
from pathlib import Path

from cuda_katas.judging import symbols
from cuda_katas.judging.compiler import Unit
from cuda_katas.result import Finding, Location
from cuda_katas.wording import word

HOST_ACCESS = re.compile(
    r'an? (?P<space>__device__|__constant__) variable "(?P<name>[^"]+)" '
    r"cannot be directly (?P<action>read|written) in a host function"
)
SUBSCRIPT = "subscript out of range"
#: On such a line, nvcc may have dropped the part with the subscript and kept another.
CHOICE = re.compile(r"\?|&&|\|\|")
#: How unoptimised PTX begins a branch whose condition is constant.
CONSTANT_CONDITION = re.compile(r"mov\.pred\s+%p\d+, -?\d;\s+@")


class _Code:
    """What a unit has compiled a line of source to."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit

    def device_functions(self, place: Location) -> list[str]:
        """The PTX of those that have code for the line. The object holds it as plain text."""
        name = re.escape(self._compiled_name(place).encode().decode("latin-1"))
        files = "|".join(re.findall(rf'\.file\s+(\d+) "(?:[^"]*/)?{name}"', self._bytes))
        mark = re.compile(rf"\.loc\s+({files}) {place.line} ")
        return [function for function in self._bytes.split("\n}\n") if mark.search(function)]

    def is_on_host(self, place: Location) -> bool:
        return (self._compiled_name(place), place.line) in self._host_lines

    @functools.cached_property
    def _bytes(self) -> str:
        return self._unit.object.read_bytes().decode("latin-1")

    @functools.cached_property
    def _host_lines(self) -> set[symbols.Frame]:
        return symbols.lines(self._unit.object)

    def _compiled_name(self, place: Location) -> str:
        source = self._unit.source
        return source.staged_name if place.path == str(source.path) else Path(place.path).name


def errors_among(warnings: Sequence[Finding], unit: Unit) -> list[Finding]:
    """For a unit that is built for the simulator."""
    code, errors = _Code(unit), []
    for warning in warnings:
        place, text = warning.locations[0], str(warning.facts["text"])
        if access := HOST_ACCESS.match(text):
            is_read = access["action"] == "read"
            if code.device_functions(place) or not code.is_on_host(place):
                continue
            if is_read and access["name"] in symbols.constants(unit.object):
                continue  # The stand-in of a `const` variable has its value.
            facts = access.groupdict() | {"action": "reads" if is_read else "writes"}
            errors.append(word("device-pointer", "host-variable", [place], **facts))
        elif text == SUBSCRIPT and (functions := code.device_functions(place)):
            lines = Path(place.path).read_bytes().decode(errors="replace").split("\n")
            has_choice = CHOICE.search("".join(lines[place.line - 1 : place.line]))
            if not has_choice and not any(map(CONSTANT_CONDITION.search, functions)):
                errors.append(word("out-of-bounds", "constant-subscript", [place]))
    return errors
