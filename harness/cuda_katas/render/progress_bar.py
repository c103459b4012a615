"""How far a long launch has come, on stderr, beside whatever the program itself prints."""

import sys
import time
from pathlib import Path

from cuda_katas import schema
from cuda_katas.render.console import console, plain

BAR_CELLS = 24
SECONDS_BETWEEN_LINES = 10
#: Makes room below the cursor's line, saves the cursor, and goes to the start of the next line.
TO_NEXT_LINE = "\x1bD\x1bM\x1b7\x1bE"
BACK, ERASE_BELOW = "\x1b8", "\x1b[J"


def describe(progress: schema.Progress) -> str:
    text = f"{progress['finished']:,} of {progress['blocks']:,} blocks"
    if "line" in progress:
        place = f"{Path(progress['file']).name}:{progress['line']}"
        return f"{text}; still in a loop at {place}"
    if (seconds := progress.get("seconds_left")) is None:
        return text
    left = f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:,.0f} min"
    return f"{text}, about {left} left"


class ProgressLine:
    """A bar below the program's output on a terminal; elsewhere, a line now and then."""

    def __init__(self) -> None:
        self._next_line = time.monotonic() + SECONDS_BETWEEN_LINES
        self._has_named_loop = False

    def __call__(self, progress: schema.Progress) -> None:
        screen = console(stderr=True)
        if not screen.is_terminal or screen.is_dumb_terminal:
            names_loop = "line" in progress and not self._has_named_loop
            if not progress["is_over"] and (names_loop or time.monotonic() > self._next_line):
                screen.print(plain(f"`{progress['kernel']}`: {describe(progress)}"))
                self._next_line = time.monotonic() + SECONDS_BETWEEN_LINES
                self._has_named_loop |= names_loop
            return
        drawing = ERASE_BELOW
        if not progress["is_over"]:
            done = BAR_CELLS * progress["finished"] // progress["blocks"]
            bar = ("#" * done).ljust(BAR_CELLS, "-")
            line = plain(f"[{bar}] {describe(progress)}  {progress['kernel']}")
            line.truncate(screen.width - 1)
            drawing += TO_NEXT_LINE + line.plain + BACK
        print(drawing, end="", file=sys.stderr, flush=True)
