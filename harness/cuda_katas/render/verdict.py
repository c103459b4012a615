"""A whole result: what is wrong, what was counted or measured, and last the verdict."""

from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.text import Text

from cuda_katas.render import tables
from cuda_katas.render.console import plain, short_path
from cuda_katas.render.findings import render_finding
from cuda_katas.report import terminal
from cuda_katas.result import Outcome, Record, Result

SHOWN_FINDINGS = 5
SHOWN_OUTPUT_LINES = 12
BACKEND_NAMES = {"sim": "the simulator", "gpu": "the GPU"}
VERDICTS = {
    Outcome.PASSED: ("passed", "green"),
    Outcome.FAILED: ("failed", "red"),
    Outcome.COMPILE_ERROR: ("does not compile", "red"),
    Outcome.TIMEOUT: ("did not finish", "red"),
    Outcome.UNSUPPORTED: ("could not be judged (unsupported)", "yellow"),
    Outcome.ERROR: ("could not be judged", "yellow"),
}


def show(screen: Console, result: Result) -> None:
    for section in sections(result):
        screen.print(section, soft_wrap=isinstance(section, Text))
        screen.print()
    screen.print(verdict_line(result))


def sections(result: Result) -> Iterator[RenderableType]:
    if result.output:
        yield _output(result.output)
    findings = result.findings + result.compiler_warnings
    for finding in findings[:SHOWN_FINDINGS]:
        yield render_finding(finding, result.sources)
    if len(findings) > SHOWN_FINDINGS:
        yield Text(f"... and {len(findings) - SHOWN_FINDINGS} more; --json has them all.", "dim")
    for event in result.error_maps:
        if lines := terminal.error_map(event):
            yield Text("\n").join(lines)
    for kernel in result.kernels:
        yield tables.kernel_heading(kernel, result.gpu)
        yield tables.counts_table(kernel, result.sources)
        if result.lesson is None:
            yield _estimate(kernel, result.gpu)
    if lines := terminal.bank_diagram(result):
        yield Text("\n").join(lines)
    if result.budgets:
        yield tables.budgets_table(result.budgets)
    if result.benchmarks and result.device:
        yield tables.benchmarks_table(result.benchmarks, result.device)
    else:
        yield from (_estimate(estimate, result.gpu) for estimate in result.estimates)
    yield from (plain(note, "yellow") for note in result.notes)


def verdict_line(result: Result) -> Text:
    words, colour = VERDICTS[result.outcome]
    line = plain(f"{result.lesson or short_path(result.source)}: ", "bold")
    line.append(words, f"bold {colour}")
    if result.backends and result.outcome in (Outcome.PASSED, Outcome.FAILED):
        backends = result.backends if result.passed else result.backends[-1:]
        line += plain(" on " + " and ".join(BACKEND_NAMES[name] for name in backends), "not bold")
    return line


def _output(output: str) -> Text:
    lines = output.splitlines()
    shown = lines[:SHOWN_OUTPUT_LINES] + ["..."] * (len(lines) > SHOWN_OUTPUT_LINES)
    return Text("Your code printed:\n", "bold") + plain(
        "\n".join(f"  {x}" for x in shown), "not bold"
    )


def _estimate(subject: Record, gpu: str) -> Text:
    card = subject["cards"][gpu]
    caveat = "" if card["calibrated"] else " Only the H100 was calibrated."
    return plain(
        f"Estimate, not a measurement: {subject['name']} on the {card['gpu_name']} would take "
        f"{card['ms']:.3g} ms at {card['gflops']:,.0f} GFLOP/s "
        f"({card['percent_of_peak']:.0f}% of peak), limited by {card['limiter']}.{caveat}"
    )
