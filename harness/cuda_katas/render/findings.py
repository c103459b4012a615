"""A finding as a compiler would print it: the place, one witness and a next step."""

from collections.abc import Mapping

from rich.text import Text

from cuda_katas.pictures.race import race_of, seeming_barrier
from cuda_katas.render.console import plain, short_path
from cuda_katas.result import Finding, Location
from cuda_katas.wording import describe_line

LONGEST_SOURCE_LINE = 160


def render_finding(finding: Finding, sources: Mapping[str, str]) -> Text:
    first = finding.locations[0] if finding.locations else None
    heading = Text.assemble(
        plain(f"{short_path(first.path)}:{first.line}: " if first else "", "bold"),
        (f"{finding.severity}: ", "bold red" if finding.is_error else "bold yellow"),
        plain(finding.message, "bold"),
        (f" [{finding.kind}]", "dim"),
    )
    lines = [heading]
    if first and (code := source_line(first, sources)):
        lines.append(Text.assemble((f"{first.line:>6} | ", "dim"), plain(code, "cyan")))
    lines += [plain(f"  {detail}") for detail in finding.details]
    if callers := [place for place in finding.locations if place.role == "caller"]:
        through = ", ".join(describe_line(place, finding.locations[0].file) for place in callers)
        lines.append(plain(f"  reached through {through}", "dim"))
    if finding.count > 1:
        lines.append(Text(f"  seen {finding.count:,} times", "dim"))
    if (race := race_of(finding)) and (note := seeming_barrier(race, sources)):
        lines.append(Text.assemble(("  note: ", "bold"), note))
    if finding.help:
        lines.append(Text.assemble(("  help: ", "bold green"), plain(finding.help)))
    return Text("\n").join(lines)


def source_line(place: Location, sources: Mapping[str, str]) -> str:
    lines = sources.get(place.file, "").split("\n")
    return lines[place.line - 1].strip()[:LONGEST_SOURCE_LINE] if place.line <= len(lines) else ""
