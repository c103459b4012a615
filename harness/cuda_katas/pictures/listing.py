"""The student's source, coloured, with each line's traffic and findings."""

from dataclasses import dataclass, field

from pygments.lexers import get_lexer_by_name
from pygments.token import Token

from cuda_katas import schema
from cuda_katas.pictures.remarks import remarks_on_line
from cuda_katas.pictures.traffic import Traffic, traffic_by_line
from cuda_katas.result import Finding, Result

_STYLES = (
    (Token.Comment.Preproc, "keyword"),
    (Token.Comment, "comment"),
    (Token.Keyword, "keyword"),
    (Token.Name.Builtin, "builtin"),
    (Token.Name.Function, "builtin"),
    (Token.Literal, "literal"),
)


@dataclass
class Line:
    number: int
    spans: list[tuple[str, str]] = field(default_factory=list)  #: A style and its text.
    traffic: list[Traffic] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    is_open: bool = False  #: Its pictures show without a click.

    @property
    def code(self) -> str:
        """Without its indent and comments."""
        return "".join(text for style, text in self.spans if style != "comment").strip()


def listings(result: Result) -> dict[str, list[Line]]:
    """The lines of each of the student's files. The costliest line of all is open."""
    files = {name: coloured(text) for name, text in result.sources.items()}
    lines = {(name, line.number): line for name, listing in files.items() for line in listing}
    for place, traffic in traffic_by_line(result).items():
        if place in lines:
            lines[place].traffic = traffic
    counts: dict[tuple[str, int], list[schema.LineCounts]] = {}
    for counted_line in (line for kernel in result.kernels for line in kernel["lines"]):
        counts.setdefault((counted_line["file"], counted_line["line"]), []).append(counted_line)
    for place in counts.keys() & lines.keys():
        lines[place].remarks = list(remarks_on_line(counts[place]))
    for finding in result.findings:
        for place in {(at.file, at.line) for at in finding.locations if at.role != "caller"}:
            if place in lines:
                lines[place].findings.append(finding)
    if counted := [line for line in lines.values() if line.traffic]:
        max(counted, key=lambda line: max((t.waste, t.cost) for t in line.traffic)).is_open = True
    return files


def coloured(source: str) -> list[Line]:
    lines = [Line(1)]
    for token, text in get_lexer_by_name("cuda", stripnl=False).get_tokens(source):
        style = next((style for kind, style in _STYLES if token[: len(kind)] == kind), "")
        first, *rest = text.split("\n")
        lines[-1].spans.append((style, first))
        for piece in rest:
            lines.append(Line(len(lines) + 1, [(style, piece)]))
    return lines[:-1]  # The lexer ends every text with a newline.
