"""Choosing, of all that an answer printed, what one case printed."""

import re

from cuda_katas.result import Result

#: A check prints this before each case, with its name. See harness/check/protocol.hpp.
MARK = re.compile("\x1e([^\x1e\x1f]*)\x1f")
SAMPLE_LINES = 12
MOST_CHARACTERS = 200_000


def keep_output(result: Result, printed: str, is_wanted_whole: bool) -> None:
    """The failing case's, whole. If none failed, the start of the first that printed anything."""
    before, *rest = MARK.split(printed)
    by_case = dict(zip(rest[::2], rest[1::2], strict=True))
    faults = (it for it in result.errors if it.kind not in ("over-budget", "resource-limit"))
    failing = next((str(it.facts["case"]) for it in faults if "case" in it.facts), None)
    case = failing or next((name for name, text in by_case.items() if text), None)
    if not (text := before + by_case.get(case, "")):
        return
    lines = text[:MOST_CHARACTERS].splitlines(keepends=True)
    kept = "".join(lines if failing or is_wanted_whole else lines[:SAMPLE_LINES])
    if left_out := len(text[len(kept) :].splitlines()):
        kept = kept.removesuffix("\n") + f"\n... and {left_out:,} more lines\n"
    result.output, result.output_case = kept, case
