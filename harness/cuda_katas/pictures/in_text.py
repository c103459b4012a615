"""The pictures that fit in a terminal. They read the same with no colour."""

from collections.abc import Iterable

from rich.text import Text

from cuda_katas import schema
from cuda_katas.pictures import warp
from cuda_katas.pictures.error_map import ErrorMap
from cuda_katas.pictures.phrases import plural, request_title
from cuda_katas.pictures.traffic import FAIR_RATIO, GOOD_RATIO, traffic_by_line
from cuda_katas.render.console import plain
from cuda_katas.result import Result

MOST_ROWS = 4
MOST_MAP_ROWS = 20

_CELL_STYLES = {".": "dim", "x": "bold red", "?": "bold yellow", "#": "bold red"}


def bank_diagram(result: Result) -> list[Text]:
    """One warp on the banks, at the line that loses most to conflicts; nothing if none does."""
    if not (worst := _worst_request(result, "shared")):
        return []
    heading, sample = worst
    turns = warp.wavefronts(sample)
    ruler = "".join(f"{bank:<8}" for bank in range(0, warp.BANKS, 8)).rstrip()
    lines = [heading, Text(f"          bank {ruler}", "dim")]
    for number, turn in enumerate(turns[:MOST_ROWS], 1):
        cells = "".join("#" if bank in turn else "." for bank in range(warp.BANKS))
        served = _lanes(turn.values())
        lines.append(Text.assemble(f"  wavefront {number:>2} ", _cells(cells), f" {served}"))
    if len(turns) > MOST_ROWS:
        lines.append(Text(f"  and {len(turns) - MOST_ROWS} more", "dim"))
    legend = "  # is a bank at work, and . one standing idle."
    if sample["size"] > warp.BANK_BYTES:
        cause = "The compiler merged accesses, so each" if sample["merged"] else "Each"
        legend += f"\n  {cause} lane needs {sample['size'] // warp.BANK_BYTES} banks."
    lines.append(Text(legend, "dim"))
    return lines


def sector_diagram(result: Result) -> list[Text]:
    """One warp on its sectors, at the line that wastes most; nothing unless the waste is gross."""
    worst = _worst_request(result, "global", least_ratio=FAIR_RATIO)
    if not worst:
        return []
    heading, sample = worst
    touched = warp.sectors(sample)
    lines = [heading]
    for sector in touched[:MOST_ROWS]:
        used = {first + byte for first in sector.lanes for byte in range(sample["size"])}
        cells = "".join("#" if byte in used else "." for byte in range(warp.SECTOR_BYTES))
        start, served = sector.number * warp.SECTOR_BYTES, _lanes(sector.lanes.values())
        lines.append(Text.assemble(f"  byte {start:>7} ", _cells(cells), f" {served}"))
    if len(touched) > MOST_ROWS:
        lines.append(Text(f"  and {len(touched) - MOST_ROWS} more", "dim"))
    return [
        *lines,
        Text("  # is a byte that was wanted, and . one that travels for nothing.", "dim"),
    ]


def _worst_request(
    result: Result, space: str, least_ratio: float = GOOD_RATIO
) -> tuple[Text, schema.Request] | None:
    """A heading and a sample, from the lines that cost more than `least_ratio` of their ideal."""
    wasteful = [
        (place, traffic)
        for place, kinds in traffic_by_line(result).items()
        for traffic in kinds
        if traffic.space == space and traffic.ratio > least_ratio
    ]
    if not wasteful:
        return None
    (file, line), traffic = max(wasteful, key=lambda item: item[1].waste)
    sample = traffic.sample
    heading = (
        f"{file}:{line}: one warp's {request_title(sample)} takes "
        f"{plural(sample['cost'], traffic.unit)} where {sample['ideal']} would do"
    )
    return plain(heading), sample


def _lanes(groups: Iterable[list[int]]) -> str:
    lanes = {lane for group in groups for lane in group}
    return f"lane {min(lanes)}" if len(lanes) == 1 else plural(len(lanes), "lane")


def error_map(event: schema.ErrorMap) -> list[Text]:
    """Where an output is wrong, with each line's first index before it."""
    errors = ErrorMap.of(event)
    if errors.rows * errors.cols < 2:
        return []
    if len(errors.cells) > MOST_MAP_ROWS and not errors.is_vector:
        errors = errors.halved()
    legend = ", ".join(f"{cell} {state}" for cell, state in errors.states.items() if cell != " ")
    margin = len(str(errors.first_index(len(errors.cells) - 1))) + 2
    lines = [plain(f"`{errors.array}`, {errors.scale}: {legend}")]
    if not errors.is_vector:
        ruler = "".join(f"{at * errors.cell_cols:<8}" for at in range(0, errors.width, 8))
        lines.append(Text(" " * (margin + 1) + ruler.rstrip(), "dim"))
    for line, cells in enumerate(errors.cells):
        index = Text(f"{errors.first_index(line):>{margin}} ", "dim")
        lines.append(Text.assemble(index, _cells(cells.rstrip())))
    return lines


def _cells(row: str) -> Text:
    return Text.assemble(*((cell, _CELL_STYLES.get(cell, "")) for cell in row))
