"""Which pages the book has, and in what order."""

import html
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from cuda_katas.errors import KataError
from cuda_katas.lessons import Lesson, all_lessons, by_track
from cuda_katas.mistakes import base_of
from cuda_katas.paths import COURSE, private_course
from cuda_katas.pictures.templating import templates

SITE = COURSE / "docs" / "site"


@dataclass
class Page:
    name: str  #: It becomes NAME.html.
    title: str
    markdown: str
    source: Path  #: What its relative links start from, and what other pages link to.
    summary: str = ""
    group: str = ""  #: The heading that it stands under, in its parent's list.
    children: list["Page"] = field(default_factory=list)

    @property
    def url(self) -> str:
        return f"{self.name}.html"

    def walk(self) -> Iterator["Page"]:
        """Itself and all below it, in reading order."""
        yield self
        for child in self.children:
            yield from child.walk()


def table_of_contents(with_solutions: bool) -> Page:
    """The front page, with every other below it."""
    settings = tomllib.loads((SITE / "contents.toml").read_text("utf-8"))
    docs = COURSE / "docs"
    unplaced = sorted(path for path in docs.glob("*/*.md") if path.parent != SITE)
    parts: dict[str, Page] = {}
    for name, part in settings.items():
        text = f"{part['summary']}\n{part.get('text', '')}"
        parts[name] = Page(f"part-{name}", part["title"], text, SITE / name, part["summary"])
        for pattern in part.get("pages", []):
            chosen = [path for path in unplaced if path.match(pattern)]
            unplaced = [path for path in unplaced if path not in chosen]
            parts[name].children += map(_manual_page, chosen)
    for path in unplaced:
        parts[path.parent.name].children.append(_manual_page(path))

    lessons = all_lessons()
    parts["lessons"].children = [
        _lesson_page(lesson, lessons) for track in by_track(lessons).values() for lesson in track
    ]
    parts["lessons"].markdown += f"\n\n{_course_map(lessons)}"
    if with_solutions:
        solved = [lesson for lesson in lessons if lesson.solution.exists()]
        parts["solutions"].children = [_solution_page(lesson) for lesson in solved]

    front = _read_page("index", COURSE / "README.md")
    for part in parts.values():
        if len(part.children) == 1:  # A part of one page is that page.
            front.children.append(replace(part.children[0], summary=part.summary))
        elif part.children:
            front.children.append(part)
    return front


def course_path(path: Path) -> Path:
    """From the top of the course, or of an instructor's private one; whole if it is in neither."""
    roots = filter(None, (private_course(), COURSE))
    return next((path.relative_to(root) for root in roots if path.is_relative_to(root)), path)


def listing_page(path: Path) -> Page:
    """For a source file that a page links to."""
    relative = str(course_path(path))
    return Page(f"file-{_page_name(relative)}", relative, _listing(path), path)


def contract_name(lesson: Lesson) -> str:
    """Of the Doxygen group that holds the lesson's exercise.hpp."""
    return f"contract{lesson.number}"


def _page_name(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower())


def _read_page(name: str, path: Path) -> Page:
    heading, _, body = path.read_text("utf-8-sig").lstrip().partition("\n")
    if not heading.startswith("# "):
        raise KataError(f"{path} must begin with its title, as `# Title`.")
    return Page(name, heading[2:].replace("`", "").strip(), body, path)


def _manual_page(path: Path) -> Page:
    """NAME.md, with the pages of the folder NAME beside it."""
    page = _read_page(_page_name(path.stem), path)
    for below in sorted(path.with_suffix("").glob("*.md")):
        page.children.append(_read_page(f"{page.name}-{_page_name(below.stem)}", below))
    return page


def _listing(path: Path) -> str:
    language = "diff" if base_of(path) else path.suffix[1:]
    return f"``````{language}\n{path.read_text('utf-8-sig').rstrip()}\n``````"


def _folded(label: str, markdown: str) -> str:
    return f"<details><summary>{label}</summary>\n\n{markdown}\n\n</details>"


def _course_map(lessons: list[Lesson]) -> str:
    layout = templates(Path(__file__).with_name("layouts")).get_template("map.html")
    return layout.render(tracks=by_track(lessons))


def _way_to(lesson: Lesson, lessons: list[Lesson]) -> str:
    """Its track, with links to the lessons before and after it on the map."""
    parts = [f'<a href="part-lessons.html">{html.escape(lesson.track)}</a>']
    for words, others in [
        ("Builds on", [it for it in lessons if it.number in lesson.needs]),
        ("Leads to", [it for it in lessons if lesson.number in it.needs]),
    ]:
        links = (f'<a href="lesson-{it.number}.html">{it.number}</a>' for it in others)
        parts += [f"{words} {', '.join(links)}"] * bool(others)
    return f'<p class="way">{" · ".join(parts)}</p>'


def _lesson_page(lesson: Lesson, lessons: list[Lesson]) -> Page:
    page = _read_page(f"lesson-{lesson.number}", lesson.folder / "README.md")
    page.title, page.summary = f"Lesson {lesson.number}: {lesson.title}", lesson.summary
    page.group = lesson.track
    if lesson.needs:
        page.summary += f" *Needs {', '.join(map(str, lesson.needs))}.*"
    sections = [
        _way_to(lesson, lessons),
        page.markdown,
        "## The contract",
        f"`exercise.hpp` says what the check expects, as does its "
        f"[reference page](doxygen:group__{contract_name(lesson)}.html).",
        _listing(lesson.folder / "exercise.hpp"),
        "## Hints",
        "Each gives away more than the one before.",
        *(_folded(f"Hint {number}", hint) for number, hint in enumerate(lesson.hints, 1)),
    ]
    page.markdown = "\n\n".join(sections)
    return page


def _solution_page(lesson: Lesson) -> Page:
    page = _read_page(f"solution-{lesson.number}", lesson.solutions / "README.md")
    page.title = f"Solution {lesson.number}: {lesson.title}"
    tuned = [path for path in [lesson.fastest_solution] if path != lesson.solution]
    others = [*tuned, *sorted(lesson.solutions.glob("*/*.cu"))]
    sections = [
        f"This gives away [lesson {lesson.number}](../../lessons/{lesson.name}/README.md).",
        page.markdown,
        "## The code",
        _listing(lesson.solution),
        *(_folded(str(path.relative_to(lesson.solutions)), _listing(path)) for path in others),
    ]
    page.markdown = "\n\n".join(sections)
    return page
