"""`kata run` and `kata profile`, which differ only in whether traffic is counted."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from cuda_katas.commands import common
from cuda_katas.program import DEFAULT_SECONDS, Program, Simulation, run_program
from cuda_katas.render.console import console
from cuda_katas.render.verdict import show

RUN_HELP = """Run any CUDA program on the simulator, and name its bugs.

The program keeps stdin and stdout; findings go to stderr.

Examples: `kata run saxpy.cu`, `kata run main.cu util.cpp -I include -D N=64 -- input.txt`.
"""
PROFILE_HELP = """Run a program as `kata run` does, and count its traffic by kernel and line.

Examples: `kata profile a.cu --html a.html`, `kata profile a.cu --gpu t4 --json counts.json`.
"""


class WithProgramArguments(TyperCommand):
    """Keeps what follows `--` apart from the source files."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta["program_arguments"] = args[split + 1 :]
        return super().parse_args(ctx, args[:split])


SETTINGS = {
    "run": {"cls": WithProgramArguments, "help": RUN_HELP},
    "profile": {"cls": WithProgramArguments, "help": PROFILE_HELP},
}


def run(
    context: typer.Context,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE... [-- ARGS]", help="The program's source files.")
    ],
    include: Annotated[
        list[Path] | None,
        typer.Option("-I", help="Add an include folder.", exists=True, file_okay=False),
    ] = None,
    define: Annotated[
        list[str] | None, typer.Option("-D", metavar="NAME[=VALUE]", help="Define a macro.")
    ] = None,
    std: Annotated[
        Literal["c++14", "c++17", "c++20"] | None,
        typer.Option(help="The language standard; c++17 unless given."),
    ] = None,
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
) -> None:
    program = Program(files, include or (), define or (), std, context.meta["program_arguments"])
    counting = context.info_name == "profile"
    simulation = Simulation(counting, devices, schedule, instruction_limit, time_limit)
    result = run_program(program, simulation)
    result.gpu = gpu.value
    common.write_json(json, result.to_record())
    common.write_html(html, result, files[0].name)
    show(console(stderr=True), result)
    raise typer.Exit(result.exit_code)
