"""The index that docs/site/book.js searches.

Doxygen's own search knows only how names and titles begin, and a book is mostly prose.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from cuda_katas.book.contents import Page
from cuda_katas.book.markdown import Section


class Entry(NamedTuple):
    url: str
    title: str
    text: str


def page_entries(page: Page, sections: Iterable[Section]) -> Iterator[Entry]:
    for section in sections:
        if section.anchor:
            title = f"{page.title} › {section.title}"
            yield Entry(f"{page.url}#{section.anchor}", title, section.text)
        else:
            yield Entry(page.url, page.title, section.text or page.summary)


def symbol_entries(tag_file: Path) -> Iterator[Entry]:
    """The C++ names that Doxygen documented."""
    for scope in ElementTree.parse(tag_file).getroot():
        kind, name = scope.get("kind"), scope.findtext("title") or scope.findtext("name", "")
        if kind in ("class", "struct"):
            yield Entry(scope.findtext("filename", ""), name, "")
        if kind in ("class", "struct", "group") or name == "kata":
            for member in scope.iter("member"):
                url = f"{member.findtext('anchorfile')}#{member.findtext('anchor')}"
                title = f"{name}{' › ' if kind == 'group' else '::'}{member.findtext('name')}"
                yield Entry(url, title, member.findtext("arglist", ""))


def write_index(path: Path, entries: Iterable[Entry]) -> None:
    """As a script, because a page opened from a disk may load those but not data."""
    path.write_text(f"window.searchIndex = {json.dumps(list(entries))};\n", "utf-8")
