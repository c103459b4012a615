"""The similarity report, through copydetect. It is for a person to read, and changes no score.

This runs as a program of its own, in an interpreter that has the `similarity` extra.
"""

import io
import json
import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from copydetect import CodeFingerprint, compare_files
from copydetect.utils import highlight_overlap
from markupsafe import Markup

from cuda_katas.classroom.feedback_pages import write_page
from cuda_katas.files import text_of

#: copydetect's defaults: the shortest run of tokens that counts, and the least share to show.
SHORTEST_MATCH, LEAST_SHARE = 25, 0.33
#: Code that more than this many answers have, and more than a tenth of them, is an idiom.
MOST_SHARERS = 10
PAIRS_SHOWN, LONGEST_FILE = 20, 50_000
#: Starts and ends a match in the escaped text.
HIGHLIGHT = ("<mark>", "</mark>")


@dataclass(frozen=True)
class Side:
    student: str
    share: float  #: Of the student's own code, how much the other also has.
    code: Markup


def similar_pairs(answers: Mapping[str, str], stub: str) -> list[list[Side]]:
    """The closest pairs among these texts, which are given by student."""
    given = _fingerprint(stub, set()).hashes
    uses = Counter(it for text in answers.values() for it in _fingerprint(text, given).hashes)
    idioms = {it for it, count in uses.items() if count > max(MOST_SHARERS, len(answers) / 10)}
    prints = {name: _fingerprint(text, given | idioms) for name, text in answers.items()}

    def closeness(pair: tuple[str, str]) -> tuple[float, int]:
        first, second = (prints[name].hashes for name in pair)
        shared = len(first & second)
        # A few tokens of one's own are no evidence, however well they match.
        return shared / max(len(first), len(second), SHORTEST_MATCH), shared

    pairs = []
    for pair in sorted(combinations(prints, 2), key=closeness, reverse=True)[:PAIRS_SHOWN]:
        _, shares, slices = compare_files(*(prints[name] for name in pair))
        if min(shares) >= LEAST_SHARE:
            sides = zip(pair, shares, slices, strict=True)
            pairs.append([Side(it, share, _marked(prints[it], at)) for it, share, at in sides])
    return pairs


def _fingerprint(text: str, ignored: set[int]) -> Any:
    file = io.StringIO(text[:LONGEST_FILE])
    return CodeFingerprint("", SHORTEST_MATCH, 1, list(ignored), language="cpp", fp=file)


def _marked(fingerprint: Any, slices: Any) -> Markup:
    return Markup(highlight_overlap(fingerprint.raw_code, slices, *HIGHLIGHT, escape_html=True)[0])


def main() -> None:
    """Reads {page, title, lessons: [{name, stub, answers: {student: path}}]} from stdin."""
    request = json.load(sys.stdin)
    lessons = {
        lesson["name"]: similar_pairs(
            {student: text_of(Path(path)) for student, path in lesson["answers"].items()},
            text_of(Path(lesson["stub"])),
        )
        for lesson in request["lessons"]
    }
    write_page(Path(request["page"]), "similarity.html", title=request["title"], lessons=lessons)


if __name__ == "__main__":
    main()
