"""Where a link between the course's files leads in the book."""

from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from cuda_katas.book import markdown
from cuda_katas.book.contents import Page, course_path, listing_page
from cuda_katas.book.student_copy import is_withheld
from cuda_katas.paths import INSTALLED

PICTURES = {".svg", ".png", ".jpg", ".gif"}


def anchor_prefix(page: Page) -> str:
    """Doxygen wants a section's anchor to be unique in the whole site."""
    return f"{page.name}_"


class Links:
    """Resolves links, and gathers what they call for: pictures, listings and complaints."""

    def __init__(self, front: Page, with_solutions: bool) -> None:
        self._pages = {page.source: page for page in front.walk()}
        self._with_solutions = with_solutions
        self.listings: list[Page] = []
        self.pictures: dict[str, Path] = {}
        self.broken: list[str] = []

    def resolve(self, page: Page, link: str) -> str | None:
        url = urlsplit(link)
        if url.scheme == "doxygen":
            return url.path
        if url.scheme or url.netloc:
            return link
        target = (page.source.parent / unquote(url.path)).resolve() if url.path else page.source
        if self._is_withheld(target):
            return None
        if course_path(target).is_absolute() or not target.exists():
            self._complain(page, link, "file")
            return None
        if target.suffix in PICTURES:
            name = f"pictures/{course_path(target)}"
            self.pictures[name] = target
            return quote(name)
        found = self._page_of(target)
        if found and url.fragment and found not in self.listings:
            if unquote(url.fragment) in markdown.anchors(found.markdown):
                return f"{found.url}#{anchor_prefix(found)}{url.fragment}"
            self._complain(page, link, "heading")
        return found.url if found else None

    def _is_withheld(self, target: Path) -> bool:
        """A wheel, like a student's copy, holds only part of the repository."""
        if not self._with_solutions and is_withheld(target):
            return True
        return INSTALLED and not target.exists()

    def _page_of(self, target: Path) -> Page | None:
        if target.is_dir():
            return self._pages.get(target / "README.md")
        if target not in self._pages:
            self._pages[target] = listing_page(target)
            self.listings.append(self._pages[target])
        return self._pages[target]

    def _complain(self, page: Page, link: str, missing: str) -> None:
        self.broken.append(f"{course_path(page.source)}: {link} names no {missing}")
