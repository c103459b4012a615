"""Building an answer with its lesson's driver.cu, and running it on the simulator or a GPU."""

import os
import struct
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from cuda_katas.errors import KataError
from cuda_katas.generation.model import Model
from cuda_katas.gpu import Card
from cuda_katas.judging.compiler import Compiler
from cuda_katas.judging.leftovers import scratch_folder
from cuda_katas.judging.linker import Linker
from cuda_katas.judging.pipeline import Launch, Pipeline
from cuda_katas.judging.process import Limits
from cuda_katas.judging.source import Source
from cuda_katas.lessons import Lesson
from cuda_katas.result import Result
from cuda_katas.setup import harness

STEP = struct.Struct("ifff")
#: Of processor time, for each megabyte that a step reads: far more than any right answer takes.
SECONDS_A_MEGABYTE = 1


class Step(NamedTuple):
    """What driver.cu sends after each."""

    next: int
    logit: float
    seconds: float
    bandwidth: float


def run_steps(
    lesson: Lesson,
    answer: Path,
    card: Card | None,
    model: Model,
    prompt: Sequence[int],
    new_tokens: int,
    hear: Callable[[Step], None],
) -> Result:
    """`hear` is called, on another thread, as each step ends."""
    toolchain = harness.build({"kata_events" if card else "kata_sim": []})
    if card:
        if obstacle := card.obstacle(toolchain.cuda_version):
            raise KataError(f"the GPU cannot be used: {obstacle}. `--backend sim` does without.")
        compiler = Compiler(toolchain, card.target(toolchain.nvcc))
    else:
        compiler = Compiler(toolchain, extra_flags=toolchain.program_flags)
    pipeline = Pipeline(Result(source=str(answer.absolute())))
    driver = lesson.folder / "driver.cu"
    sources = [Source.of_answer(path, lesson.folder) for path in (answer, driver)]
    if not (units := pipeline.compile(compiler, sources)):
        return pipeline.finish()

    steps = len(prompt) + new_tokens
    limits = Limits(steps * SECONDS_A_MEGABYTE * (10 + model.bytes_of_step(steps) // 10**6), None)
    end_of_text = -1 if model.end_of_text is None else model.end_of_text
    numbers = (model.layers, model.heads, model.vocabulary, end_of_text, new_tokens, *prompt)
    with scratch_folder() as folder, ThreadPoolExecutor(1) as pool:
        weights, channel = folder / "weights", folder / "channel"
        with weights.open("wb") as file:
            model.write_weights(file)
        os.mkfifo(channel)
        # Held open, so that the listener sees an end even if the program never starts.
        with channel.open("r+b", buffering=0):
            listener = pool.submit(_listen, os.open(channel, os.O_RDONLY), hear)
            launch = Launch(limits, arguments=[str(it) for it in (weights, channel, *numbers)])
            linker = Linker(toolchain, for_gpu=bool(card), extra_flags=["-Wl,--wrap=main"])
            pipeline.link_and_run(linker, units, launch)
        listener.result()
    return pipeline.finish()


def _listen(descriptor: int, hear: Callable[[Step], None]) -> None:
    with open(descriptor, "rb") as channel:
        while record := channel.read(STEP.size):
            hear(Step(*STEP.unpack(record)))
