"""Showing the text as it grows, and how fast it did."""

import re
import statistics
from collections.abc import Sequence

from cuda_katas.generation.model import Model
from cuda_katas.generation.running import Step
from cuda_katas.gpu import Card

#: A model can write any byte, and these would be commands to a terminal.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Story:
    """Prints the prompt as the model reads it, and then what the model writes."""

    def __init__(self, model: Model, prompt: Sequence[int]) -> None:
        self.model, self.prompt = model, prompt
        self.steps: list[Step] = []
        self._decoder = model.tokenizer.decode_stream()

    def hear(self, step: Step) -> None:
        if not self.steps:
            self._show(self.prompt[0])
        self.steps.append(step)
        if len(self.steps) < len(self.prompt) or step.next != self.model.end_of_text:
            self._show(step.next)

    def end(self) -> None:
        if self.steps:
            print()

    def speed(self, card: Card | None) -> str:
        seconds = statistics.median(step.seconds for step in self.steps)
        if not card:
            return f"{seconds:.2g} s a token on the simulator, which says nothing of a GPU's speed."
        limit = self.steps[0].bandwidth / self.model.bytes_of_step(len(self.steps) // 2)
        return (
            f"{1 / seconds:,.0f} tokens a second in the median step on the {card.name}: "
            f"{1 / seconds / limit:.0%} of the {limit:,.0f} that its memory's bandwidth allows."
        )

    def _show(self, token: int) -> None:
        text = self._decoder.step(token) or ""  # A character may span several tokens.
        print(CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text), end="", flush=True)
