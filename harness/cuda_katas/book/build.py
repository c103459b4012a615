"""From the course's files to a finished site in the user's folder."""

import functools
import html
import shutil
import tempfile
from pathlib import Path

from cuda_katas.book import markdown, search_index, student_copy
from cuda_katas.book.contents import Page, table_of_contents
from cuda_katas.book.doxygen_input import Project
from cuda_katas.book.links import Links, anchor_prefix
from cuda_katas.errors import KataError
from cuda_katas.files import files_under
from cuda_katas.lessons import all_lessons

#: Lists the files of the last build, which are the only ones that the next may replace.
MANIFEST = ".kata-docs"
STUDENT_FRONT = f"""
[Download the course](doxygen:{student_copy.ARCHIVE}), and unpack it:

```sh
tar -xzf {student_copy.ARCHIVE}
cd {student_copy.FOLDER}
```
"""


def build_book(out: Path, for_students: bool) -> list[str]:
    """Returns what is amiss in it: broken links, and Doxygen's warnings."""
    if out.exists() and not out.is_dir():
        raise KataError(f"{out} is a file. --out takes a folder.")
    front = table_of_contents(with_solutions=not for_students)
    if for_students:
        introduction, task = student_copy.README.read_text("utf-8").split("\n\n", 2)[1:]
        front.markdown = f"{introduction}\n{STUDENT_FRONT}\n{task}"
    links = Links(front, with_solutions=not for_students)

    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch))
        entries = _add_pages(project, front, links)
        for lesson in all_lessons():
            project.add_contract(lesson)
        warnings = project.run()
        entries += search_index.symbol_entries(project.folder / "symbols.xml")
        search_index.write_index(project.site / "search-index.js", entries)
        for name, picture in links.pictures.items():
            (project.site / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(picture, project.site / name)
        if for_students:
            student_copy.write_archive(project.site / student_copy.ARCHIVE)
        publish(project.site, out)
    return links.broken + warnings


def _add_pages(project: Project, front: Page, links: Links) -> list[search_index.Entry]:
    def add(page: Page, footer: str) -> list[markdown.Section]:
        resolve = functools.partial(links.resolve, page)
        sections = list(markdown.sections(page.markdown, anchor_prefix(page), resolve))
        project.add_page(page, sections, footer)
        return sections

    entries: list[search_index.Entry] = []
    pages = list(front.walk())
    for before, page, after in zip([None, *pages], pages, [*pages[1:], None], strict=False):
        sections = add(page, _page_turns(before, after))
        # A search must not spoil a lesson, so it sees no more of a solution than its title.
        if page.name.startswith("solution-"):
            entries.append(search_index.Entry(page.url, page.title, ""))
        else:
            spoils = f"{anchor_prefix(page)}hints" if page.name.startswith("lesson-") else None
            entries += search_index.page_entries(page, [s for s in sections if s.anchor != spoils])
    for page in links.listings:
        add(page, "")
    return entries


def _page_turns(before: Page | None, after: Page | None) -> str:
    turns = [
        f'<a rel="{relation}" href="{page.url}">{html.escape(page.title)}</a>'
        for relation, page in [("prev", before), ("next", after)]
        if page
    ]
    return f'<nav class="page-turns">{"".join(turns)}</nav>'


def publish(site: Path, out: Path) -> None:
    """Replace the last build in `out`, whose solutions must not linger, and touch nothing else."""
    manifest = out / MANIFEST
    listed = manifest.read_text("utf-8").splitlines() if manifest.exists() else []
    present = {str(file.relative_to(out)) for file in files_under(out)} if listed else set()
    ours = present.intersection(listed)
    names = [str(file.relative_to(site)) for file in files_under(site)]
    if taken := [name for name in names if name not in ours and (out / name).exists()]:
        raise KataError(f"{out / taken[0]} is not from `kata docs`. Choose another folder.")
    for name in ours:
        (out / name).unlink()
    out.mkdir(parents=True, exist_ok=True)
    manifest.write_text("\n".join(names), "utf-8")
    for name in names:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(site / name, out / name)
