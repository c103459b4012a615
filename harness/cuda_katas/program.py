"""Running any CUDA program on the simulator."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cuda_katas.judge.compiler import Compiler
from cuda_katas.judge.linker import Linker
from cuda_katas.judge.pipeline import Launch, Pipeline
from cuda_katas.judge.process import WALL_FACTOR, Limits
from cuda_katas.judge.source import Source
from cuda_katas.result import Result
from cuda_katas.setup import harness

DEFAULT_SECONDS = 120


@dataclass(frozen=True)
class Program:
    files: Sequence[Path]
    includes: Sequence[Path] = ()
    defines: Sequence[str] = ()  #: Each NAME or NAME=VALUE.
    standard: str | None = None  #: Such as "c++20".
    arguments: Sequence[str] = ()


@dataclass(frozen=True)
class Simulation:
    count_traffic: bool = False
    devices: int | None = None
    schedule: int | None = None
    instruction_budget: int | None = None
    time_limit: int = DEFAULT_SECONDS


def run_program(program: Program, simulation: Simulation = Simulation()) -> Result:
    """The program shares our stdin, stdout and stderr."""
    sources = [Source.of_program(file, program.includes, program.defines) for file in program.files]
    toolchain = harness.build({"kata_sim": []})
    pipeline = Pipeline(Result(source=str(sources[0].path)))
    flags = [f"-std={program.standard}"] if program.standard else []
    if units := pipeline.compile(Compiler(toolchain, extra_flags=flags), sources):
        settings = {
            "pass": "both" if simulation.count_traffic else "check",
            "devices": simulation.devices,
            "schedule": simulation.schedule,
            "instruction_budget": simulation.instruction_budget,
        }
        # Someone at a terminal may take their time over the input, and can press Ctrl-C.
        seconds = simulation.time_limit
        launch = Launch(
            Limits(seconds, None if os.isatty(0) else WALL_FACTOR * seconds),
            simulator={name: value for name, value in settings.items() if value is not None},
            arguments=program.arguments,
        )
        pipeline.link_and_run(Linker(toolchain), units, launch)
    return pipeline.finish()
