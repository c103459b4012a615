"""The pictures that fit in a terminal. They read the same with no colour."""

from rich.text import Text

from cuda_katas.render.console import plain
from cuda_katas.report import warp
from cuda_katas.report.traffic import traffic_by_line
from cuda_katas.report.wording import plural, request_title
from cuda_katas.result import Record, Result

MOST_WAVEFRONTS = 4
MOST_MAP_ROWS = 16

_CELL_STYLES = {".": "dim", "x": "bold red", "?": "bold yellow", "#": "bold red"}


def bank_diagram(result: Result) -> list[Text]:
    """One warp on the banks, at the line that loses most to conflicts; nothing if none does."""
    conflicts = [
        (place, traffic)
        for place, kinds in traffic_by_line(result).items()
        for traffic in kinds
        if traffic.space == "shared" and traffic.grade != "good"
    ]
    if not conflicts:
        return []
    (file, line), traffic = max(conflicts, key=lambda conflict: conflict[1].waste)
    sample = traffic.sample
    turns = warp.wavefronts(sample)
    lines = [
        plain(
            f"{file}:{line}: one warp's {request_title(sample)} takes "
            f"{plural(sample['cost'], 'wavefront')} where {sample['ideal']} would do"
        ),
        Text(
            "          bank " + "".join(f"{n:<8}" for n in range(0, warp.BANKS, 8)).rstrip(), "dim"
        ),
    ]
    for number, turn in enumerate(turns[:MOST_WAVEFRONTS], 1):
        cells = "".join("#" if bank in turn else "." for bank in range(warp.BANKS))
        lanes = sorted({lane for served in turn.values() for lane in served})
        served = f"lane {lanes[0]}" if len(lanes) == 1 else plural(len(lanes), "lane")
        lines.append(Text.assemble(f"  wavefront {number:>2} ", _cells(cells), f" {served}"))
    if len(turns) > MOST_WAVEFRONTS:
        lines.append(Text(f"  and {len(turns) - MOST_WAVEFRONTS} more", "dim"))
    return lines


def error_map(event: Record) -> list[Text]:
    """Where an output is wrong. A tall map's rows are paired, and a fault in either shows."""
    rows: list[str] = event["cells"]
    if sum(map(len, rows)) < 2:
        return []
    cell_rows = event["cell_rows"]
    if len(rows) > MOST_MAP_ROWS and event["cols"] > 1:
        rows = [_worst_cells(rows[at : at + 2]) for at in range(0, len(rows), 2)]
        cell_rows *= 2
    legend = f"`{event['array']}`, {event['rows']} x {event['cols']}: . right, x wrong, ? unwritten"
    if cell_rows * event["cell_cols"] > 1:
        legend += f"; a cell is {cell_rows} x {event['cell_cols']} elements"
    return [plain(legend, "dim"), *(Text.assemble("  ", _cells(row)) for row in rows)]


def _worst_cells(rows: list[str]) -> str:
    return "".join(max(column, key=" .x?".index) for column in zip(*rows, strict=True))


def _cells(row: str) -> Text:
    return Text.assemble(*((cell, _CELL_STYLES.get(cell, "")) for cell in row))
