"""The pictures that fit in a terminal. They read the same with no colour."""

from rich.text import Text

from cuda_katas.render.console import plain
from cuda_katas.report import warp
from cuda_katas.report.error_map import ErrorMap
from cuda_katas.report.traffic import traffic_by_line
from cuda_katas.report.wording import plural, request_title
from cuda_katas.result import Record, Result

MOST_WAVEFRONTS = 4
MOST_MAP_ROWS = 20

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
    legend = "  # is a bank at work, and . one standing idle."
    if sample["size"] > warp.BANK_BYTES:
        cause = "The compiler merged accesses, so each" if sample["merged"] else "Each"
        legend += f"\n  {cause} lane needs {sample['size'] // warp.BANK_BYTES} banks."
    lines.append(Text(legend, "dim"))
    return lines


def error_map(event: Record) -> list[Text]:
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
