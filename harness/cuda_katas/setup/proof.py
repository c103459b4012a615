"""Running a small kernel as an answer would be run, on the simulator or on a card."""

import secrets

from cuda_katas.errors import KataError
from cuda_katas.gpu import Card
from cuda_katas.judging.compiler import Compiler
from cuda_katas.judging.leftovers import scratch_folder
from cuda_katas.judging.linker import Linker
from cuda_katas.judging.pipeline import Launch, Pipeline
from cuda_katas.judging.process import WALL_FACTOR, Limits
from cuda_katas.judging.source import Source
from cuda_katas.result import Finding, Result
from cuda_katas.setup.harness import Toolchain
from cuda_katas.setup.tools import SMALL_KERNEL

SECONDS = 30


def fault_on_simulator(toolchain: Toolchain) -> str | None:
    """Compiled afresh: what the cache holds says nothing of the compilers as they are now."""
    source = Source.of_program(SMALL_KERNEL, [], [f"KATA_PROOF_{secrets.token_hex(8)}"])
    return _fault(source, Compiler(toolchain), Linker(toolchain))


def fault_on_card(toolchain: Toolchain, architecture: str) -> str | None:
    source = Source.of_program(SMALL_KERNEL, [], [])
    return _fault(source, Compiler(toolchain, architecture), Linker(toolchain, for_gpu=True))


def obstacle_to(card: Card, toolchain: Toolchain) -> str | None:
    """Why this toolchain's kernels do not run on the card, if they do not."""
    obstacle = card.obstacle(toolchain.cuda_version)
    return obstacle or fault_on_card(toolchain, card.target(toolchain.nvcc))


def _fault(source: Source, compiler: Compiler, linker: Linker) -> str | None:
    pipeline = Pipeline(Result(source=str(source.path)))
    with scratch_folder() as scratch:
        (said := scratch / "fault").touch()
        launch = Launch(Limits(SECONDS, WALL_FACTOR * SECONDS), arguments=[str(said)])
        try:
            if units := pipeline.compile(compiler, [source]):
                pipeline.link_and_run(linker, units, launch)
        except (KataError, OSError) as error:  # A tool is missing.
            return f"a small test kernel fails: {error}"
        if errors := pipeline.result.errors:
            return f"a small test kernel fails: {said.read_text() or in_a_line(errors[0])}"
    return None


def in_a_line(finding: Finding) -> str:
    return " ".join("; ".join([finding.message, *finding.details]).split())
