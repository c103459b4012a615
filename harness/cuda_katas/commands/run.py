"""`kata run` and `kata profile`, which differ only in whether traffic is counted."""

import os
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from cuda_katas.commands import common
from cuda_katas.driver.command_line import CommandLine, Role, read_option
from cuda_katas.driver.run_flags import program_of
from cuda_katas.errors import KataError
from cuda_katas.judging.source import ELF
from cuda_katas.program import DEFAULT_SECONDS, Simulation, run_executable, run_program
from cuda_katas.render.console import console
from cuda_katas.render.verdict import show
from cuda_katas.result import Result

RUN_HELP = """Run any CUDA program on the simulator, and name its bugs.

The program keeps stdin and stdout; findings go to stderr. nvcc's flags are accepted: `-I`, `-D`,
`-std`, `-O3`, `-arch`, `-l`, `-Xcompiler` and the rest. In place of sources it takes an executable
that `kata nvcc` has built.

Examples: `kata run saxpy.cu`, `kata run main.cu util.cpp -I include -D N=64 -- input.txt`.
"""
PROFILE_HELP = """Run a program as `kata run` does, and count its traffic by kernel and line.

Examples: `kata profile a.cu --html a.html`, `kata profile a.cu --gpu t4 --json counts.json`.
"""


class WithProgramArguments(TyperCommand):
    """Keeps what follows `--` apart from the source files, and nvcc's flags apart from ours."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta["program_arguments"] = args[split + 1 :]
        known = {name: option for option in self.get_params(ctx) for name in option.opts}
        ours: list[str] = []
        flags: list[str] = []
        rest = iter(args[:split])
        for word in rest:
            name, equals, _ = word.partition("=")
            if name.startswith("-") and name in known:
                has_value = equals or getattr(known[name], "is_flag", False)
                ours += [word, *islice(rest, 0 if has_value else 1)]
            else:
                option = read_option(word, rest)
                (ours if option.role is Role.INPUT else flags).extend(option.words)
        ctx.meta["nvcc_flags"] = flags
        return super().parse_args(ctx, ours)


SETTINGS = {
    "run": {"cls": WithProgramArguments, "help": RUN_HELP},
    "profile": {"cls": WithProgramArguments, "help": PROFILE_HELP},
}


def run(
    context: typer.Context,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE... [-- ARGS]", help="The program's source files.")
    ],
    gpu: common.GpuOption = common.EstimatedGpu.H100,
    devices: Annotated[
        int | None, typer.Option(min=1, max=8, metavar="N", help="How many GPUs to simulate.")
    ] = None,
    schedule: Annotated[
        int | None,
        typer.Option(min=0, max=1 << 62, metavar="SEED", help="Shuffle blocks and warps."),
    ] = None,
    instruction_limit: common.InstructionLimitOption = None,
    time_limit: Annotated[
        int, typer.Option(min=1, metavar="SECONDS", help="Processor time for the program.")
    ] = DEFAULT_SECONDS,
    json: common.JsonOption = None,
    html: common.HtmlOption = None,
    built_in: Annotated[Path | None, typer.Option(hidden=True)] = None,
) -> None:
    """An executable of `kata nvcc` starts this itself, with its harness's folder as `built_in`."""
    counting = context.info_name == "profile"
    simulation = Simulation(counting, devices, schedule, instruction_limit, time_limit)
    result = simulate(context, files, simulation, built_in)
    result.gpu = gpu.value
    common.write_json(json, result.to_record())
    common.write_html(html, result, files[0].name)
    if built_in:
        raise typer.Exit(_end_as_the_program(result))
    show(console(stderr=True), result)
    raise typer.Exit(result.exit_code)


def simulate(
    context: typer.Context, files: list[Path], simulation: Simulation, built_in: Path | None = None
) -> Result:
    line, arguments = CommandLine(context.meta["nvcc_flags"]), context.meta["program_arguments"]
    if not built_in and not _is_built_by_us(files):
        return run_program(program_of(files, line, arguments), simulation)
    if line.options:
        raise KataError(f"{files[0]} is already built, so {line.options[0].words[0]} cannot apply.")
    return run_executable(files[0], arguments, simulation, built_in)


def _is_built_by_us(files: list[Path]) -> bool:
    if len(files) > 1 or not files[0].is_file() or not os.access(files[0], os.X_OK):
        return False
    content = files[0].read_bytes()
    return content.startswith(ELF) and b"kata_sim_add_builds" in content


def _end_as_the_program(result: Result) -> int:
    """With nothing to report it prints nothing, and a program keeps its own exit status."""
    ending = next((it for it in result.findings if it.kind == "exit-status"), None)
    status = int(ending.facts["status"]) if result.errors == [ending] and ending else None
    if status is not None:
        result.findings = [finding for finding in result.findings if finding is not ending]
    if result.exit_code == 2:
        result.notes.append(f"To give it options, start it as `kata run {result.source}`.")
    if result.findings or result.notes:
        show(console(stderr=True), result)
    return status or result.exit_code
