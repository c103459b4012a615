"""`kata nvcc`."""

from typing import Any

import typer
from typer.core import TyperCommand

from cuda_katas.driver.phases import drive


class WithRawArguments(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["nvcc_arguments"] = args
        return super().parse_args(ctx, ["--help"] if args in ([], ["-h"], ["--help"]) else [])


SETTINGS = {"nvcc": {"cls": WithRawArguments, "options_metavar": "NVCC_ARGUMENTS"}}


def nvcc(context: typer.Context) -> None:
    """Stand in for nvcc, and build programs that run on the simulator by themselves.

    It takes nvcc's arguments, and is also installed as `kata-nvcc`.

    Examples: `make NVCC=kata-nvcc`, `cmake -B build -DCMAKE_CUDA_COMPILER=kata-nvcc`.
    """
    raise typer.Exit(drive(context.meta["nvcc_arguments"]))
