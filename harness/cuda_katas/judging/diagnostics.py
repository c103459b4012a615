"""What nvcc, the host compiler and ptxas print, as findings with the student's lines."""

import os
import re
from dataclasses import dataclass, field

from cuda_katas.judging import symbols
from cuda_katas.judging.compiler import Rejected, Unit
from cuda_katas.judging.source import OwnFiles
from cuda_katas.judging.target import TOO_OLD
from cuda_katas.result import Finding, Location
from cuda_katas.wording import MAX_LOCATIONS, word

MAX_FINDINGS = 20

#: nvcc writes "a.cu(4): error: ..."; the host compiler, "a.cu:4:7: fatal error: ...".
DIAGNOSTIC = re.compile(
    r"(?P<file>\S.*?)(?:\((?P<line>\d+)\)|:(?P<host_line>\d+)(?::\d+)?): "
    r"(?:fatal |catastrophic )?(?P<severity>error|warning)(?: #[\w-]+)?: (?P<text>.*)",
    re.IGNORECASE,
)
PTXAS_ERROR = re.compile(r"ptxas (?:.*, line (?P<line>\d+); )?(?:error|fatal) *: (?P<text>.*)")
#: How an error inside a header or a template leads back to the file that caused it.
CONTEXT = re.compile(
    r"at line (?P<line>\d+) of (?P<file>.+?)\s*$"
    r"|(?:from |^)(?P<host_file>\S+?):(?P<host_line>\d+)(?:[,:]$|:\d+: +required from)"
)
#: Valid CUDA that our way of building cannot take, by the wording's variant.
BEYOND_US = {
    "dynamic-parallelism": re.compile(
        r"requires separate compilation mode|only allowed on the compute_35 architecture"
    ),
    "architecture": TOO_OLD,
}


@dataclass
class _Diagnostic:
    text: str
    severity: str = "error"
    places: list[tuple[str, int]] = field(default_factory=list)


def warnings_of(unit: Unit, files: OwnFiles) -> list[Finding]:
    """Those about the student's own lines, once each: nvcc repeats them for host and device."""
    found = {
        (item.text, places[0]): word("compile-warning", "nvcc", places, "warning", text=item.text)
        for item in _parse(unit.log)
        if (places := _locate(item, unit.stage, files))
    }
    return list(found.values())[:MAX_FINDINGS]


def errors_of(rejected: Rejected, files: OwnFiles) -> list[Finding]:
    if rejected.run.exceeded:
        return [word("compile-error", "limit", resource=rejected.run.exceeded)]
    findings = []
    for item in _parse(rejected.run.output, rejected.ptx):
        if item.severity != "error":
            continue
        kind, variant = "compile-error", "nvcc"
        for feature, pattern in BEYOND_US.items():
            if pattern.search(item.text):
                kind, variant = "unsupported", feature
        findings.append(word(kind, variant, _locate(item, rejected.stage, files), text=item.text))
    if not findings:
        return [word("internal", "tool", tool="nvcc", log=rejected.run.output[-2000:].strip())]
    return findings[:MAX_FINDINGS]


def _locate(item: _Diagnostic, stage: str, files: OwnFiles) -> list[Location]:
    places = [files.locate(os.path.join(stage, file), line) for file, line in item.places]
    return list(dict.fromkeys(filter(None, places)))[:MAX_LOCATIONS]


def _parse(log: str, ptx: str = "") -> list[_Diagnostic]:
    found: list[_Diagnostic] = []
    leading: list[tuple[str, int]] = []
    for line in log.split("\n"):
        if match := DIAGNOSTIC.match(line):
            place = (match["file"], int(match["line"] or match["host_line"]))
            found.append(_Diagnostic(match["text"], match["severity"].lower(), [place, *leading]))
            leading = []
        elif (match := PTXAS_ERROR.match(line)) and "aborted due to errors" not in line:
            places = _places_in_ptx(ptx, match["text"], int(match["line"] or 0))
            found.append(_Diagnostic(_readable(match["text"]), places=places))
        elif match := CONTEXT.search(line):
            # The host compiler gives the context before the error, and nvcc after it.
            if match["host_file"]:
                leading.append((match["host_file"], int(match["host_line"])))
            elif found:
                found[-1].places.append((match["file"], int(match["line"])))
    return found


def _readable(complaint: str) -> str:
    """ptxas mangles names and counts bytes in hexadecimal."""
    complaint = re.sub(r"\b0x[0-9a-f]+\b", lambda number: f"{int(number[0], 16):,}", complaint)
    return re.sub(r"\b_Z\w+", lambda symbol: symbols.demangle(symbol[0]), complaint)


def _places_in_ptx(ptx: str, complaint: str, ptx_line: int) -> list[tuple[str, int]]:
    """The source of a line of PTX, or else of the kernel or the call that the complaint names."""
    symbol = re.search(r"function '([^']+)'", complaint)
    marks: list[str] = []
    if ptx_line:
        marks = re.findall(r"\.loc\s.*", "\n".join(ptx.split("\n")[:ptx_line]))
    elif symbol:
        name = re.escape(symbol[1])
        if kernel := re.search(rf"\.entry {name}\(.*?(\.loc\s[^\n]*)", ptx, re.DOTALL):
            marks = [kernel[1]]
        elif call := re.search(rf"\bcall[^;]*\s{name},", ptx):
            marks = re.findall(r"\.loc\s.*", ptx[: call.start()])
    # Latest first: the marks before one in an inlined toolkit header lead out to its caller.
    paths = dict(re.findall(r'\.file\s+(\d+) "([^"]*)"', ptx))
    places = []
    for mark in reversed(marks):
        _, file, line, *_ = mark.split()
        places.append((paths.get(file, ""), int(line)))
        if "inlined_at" not in mark:
            break
    return places
