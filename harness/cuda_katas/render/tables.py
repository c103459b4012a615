"""Counts, budgets and GPU measurements as tables."""

from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from cuda_katas.render.console import plain
from cuda_katas.result import Record

#: Each has an `ideal_` twin among the counts.
TRAFFIC = {
    "global_load_sectors": "load\nsectors",
    "global_store_sectors": "store\nsectors",
    "shared_load_wavefronts": "shared load\nwavefronts",
    "shared_store_wavefronts": "shared store\nwavefronts",
}
WORK = {
    "flops": "flops",
    "global_atomics": "global\natomics",
    "shared_atomics": "shared\natomics",
    "barriers": "barriers",
}
#: Traffic this many times its ideal is pointed out.
WASTEFUL = 1.05


def table(
    title: Text | str, headings: Sequence[str], rows: Iterable[Sequence[Text | str]], left: int = 1
) -> Table:
    """The first `left` columns hold words, and the rest figures."""
    made = Table(title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD)
    made.show_edge = made.pad_edge = False
    made.min_width = len(title)
    for index, heading in enumerate(headings):
        made.add_column(heading, justify="left" if index < left else "right", overflow="fold")
    for row in rows:
        made.add_row(*(plain(cell) if isinstance(cell, str) else cell for cell in row))
    return made


def kernel_heading(kernel: Record, gpu: str) -> Text:
    grid, block = ("x".join(map(str, kernel[shape])) for shape in ("grid", "block"))
    card = kernel["cards"][gpu]
    facts = [
        f"grid {grid}, block {block}",
        f"{kernel['registers']} registers",
        f"{kernel['shared_bytes']:,} B shared",
        f"occupancy {card['occupancy']:.0%} on the {card['gpu_name']}",
    ]
    if kernel["launches"] > 1:
        facts.insert(0, f"{kernel['launches']:,} launches, the longest with")
    return Text.assemble(
        plain(kernel["name"], "bold"), ": ", "; ".join(facts).replace("with;", "with")
    )


def counts_table(kernel: Record, sources: Mapping[str, str]) -> Table:
    """A row for each line that does something, and a column for each thing that is done."""
    columns = {name: heading for name, heading in (TRAFFIC | WORK).items() if kernel[name]}

    def cells(counts: Record) -> list[Text]:
        return [_count_cell(counts, name) for name in columns]

    lines = sorted(kernel["lines"], key=lambda line: (line["file"], line["line"]))
    rows = [
        [plain(f"{line['file']}:{line['line']}"), *cells(line)]
        for line in lines
        if any(line.get(name) for name in columns)
    ]
    return table("", ["line", *columns.values()], [*rows, [Text("total", "bold"), *cells(kernel)]])


def _count_cell(counts: Record, name: str) -> Text:
    count, ideal = counts.get(name, 0), counts.get(f"ideal_{name}")
    if ideal and count > WASTEFUL * ideal:
        return Text(f"{count:,} ({count / ideal:.1f}x ideal)", "yellow")
    return Text(f"{count:,}" if count else "")


def budgets_table(budgets: Sequence[Record]) -> Table:
    rows = [
        [
            budget["what"],
            _figure(budget["measured"], ",.7g"),
            f"{budget['bound']} {budget['limit']:,.7g}",
            _met(budget["met"]),
        ]
        for budget in budgets
    ]
    return table("", ["Budget", "counted", "limit", ""], rows)


def benchmarks_table(benchmarks: Sequence[Record], device: Record) -> Table:
    headings = ["benchmark", "ms", "GFLOP/s", "GB/s", "of ceiling", "baseline", "ratio", "bar", ""]
    title = (
        f"Measured on the {device['name']} (driver {device['driver']}, CUDA {device['toolkit']})"
    )
    return table(plain(title), headings, map(_benchmark_row, benchmarks))


def _benchmark_row(run: Record) -> list[Text | str]:
    doubts = [doubt for doubt in ("throttled", "noisy", "other_stream") if run[doubt]]
    return [
        run["name"],
        f"{run['ms']:.4g} ±{run['spread']:.1%}",
        _figure(run["gflops"], ",.0f"),
        _figure(run["gbs"], ",.0f"),
        _figure(run["percent_of_ceiling"], ".0f", f"% {run['ceiling']}"),
        _figure(run["baseline_ms"], ".4g", f" ms {run['baseline']}"),
        _figure(run["ratio"], ".2f", "x"),
        _figure(run["bar"], ".2f", "x") or _figure(run["bar_ms"], "g", " ms"),
        Text(", ").join(
            filter(None, [_met(run["met"]), *(Text(d.replace("_", " "), "yellow") for d in doubts)])
        ),
    ]


def _figure(value: float | None, style: str, unit: str = "") -> str:
    return "" if value is None else f"{value:{style}}{unit}"


def _met(met: bool | None) -> Text:
    return Text() if met is None else Text("met", "green") if met else Text("missed", "red")
