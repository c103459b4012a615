"""Writing Doxygen's input, and running it."""

import html
import re
import shutil
import subprocess
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from cuda_katas.book.contents import SITE, Page, contract_name
from cuda_katas.book.markdown import Section, inline
from cuda_katas.errors import KataError
from cuda_katas.lessons import Lesson
from cuda_katas.paths import COURSE
from cuda_katas.setup import doxygen
from cuda_katas.setup.packages import version_numbers

IN_THE_HEAD = '<script src="book.js" defer="defer"></script><link rel="icon" href="data:,"/>'
#: The set-up suits Doxygen 1.9.4. From each version on: a file, its text, and the new text.
NEWER_VERSIONS = [
    ((1, 9, 5), "Doxyfile", "#HTML_COLORSTYLE", "HTML_COLORSTYLE"),
    ((1, 9, 8), "layout.xml", '"modules"', '"topics"'),
    ((1, 14), "Doxyfile", "#PAGE_OUTLINE_PANEL", "PAGE_OUTLINE_PANEL"),
]


def _literal(text: str) -> str:
    """A title in which Doxygen sees no command, tag or end of comment."""
    return re.sub(r"[\\@&$#<>%]", r"\\\g<0>", text).replace("*/", "* /")


class Project:
    """A scratch folder that fills with input, and in which the site appears, under html/."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.site = folder / "html"
        self._fragments = 0
        for name in ("input", "fragments"):
            (folder / name).mkdir()
        self._comments: list[str] = []

    def add_page(self, page: Page, sections: Sequence[Section], footer: str) -> None:
        command = "@mainpage" if page.name == "index" else f"@page {page.name}"
        lines = [f"{command} {_literal(page.title)}"]
        for section in sections:
            if section.anchor and page.children:  # In the tree, it would mingle with them.
                heading = f'<h1 id="{section.anchor}">{html.escape(section.title)}</h1>'
                lines.append(self._verbatim(heading))
            elif section.anchor:
                lines.append(f"@section {section.anchor} {_literal(section.title)}")
            lines.append(self._verbatim(f'<div class="prose">{section.html}</div>'))
        if page.children:
            # Doxygen learns the tree of pages from these links.
            lines.append(self._verbatim('<div id="contents"></div>'))
        for group, children in groupby(page.children, lambda child: child.group):
            if group:
                lines.append(self._verbatim(f"<h1>{html.escape(group)}</h1>"))
            lines.append('<ul class="contents-list">')
            for child in children:
                summary = self._verbatim(f"<span>{inline(child.summary)}</span>", block=False)
                lines.append(f"<li>@subpage {child.name}\n{summary}</li>")
            lines.append("</ul>")
        lines.append(self._verbatim(footer))
        self._comments.append("/**\n" + "\n\n".join(lines) + "\n*/\n")

    def add_contract(self, lesson: Lesson) -> None:
        """Several lessons declare one function, so each header gets a namespace of its own."""
        name = contract_name(lesson)
        header = (lesson.folder / "exercise.hpp").read_text("utf-8-sig")
        header = re.sub(r"^/// @file\n(///.*\n)*|^#.*\n", "", header, flags=re.MULTILINE)
        (self.folder / "input" / f"{lesson.name}.dox").write_text(
            f"namespace {name} {{\n"
            f"/// @defgroup {name} Contract {lesson.number}: {_literal(lesson.title)}\n"
            f"/// @details What `exercise.cu` must define in @ref lesson-{lesson.number}.\n"
            f"/// @{{\n\n{header}\n/// @}}\n}}\n",
            "utf-8",
        )

    def run(self) -> list[str]:
        """Returns Doxygen's warnings."""
        (self.folder / "input" / "pages.dox").write_text("\n".join(self._comments), "utf-8")
        for header in (COURSE / "harness" / "check").glob("*.hpp"):
            shutil.copy(header, self.folder / "input")
        shutil.copytree(SITE, self.folder, dirs_exist_ok=True)
        for name in doxygen.THEME_FILES:
            shutil.copy(doxygen.require_theme() / name, self.folder)
        self._suit_the_version()
        return self._doxygen("Doxyfile").splitlines()

    def _suit_the_version(self) -> None:
        (self.folder / "defaults").touch()
        self._doxygen("-w", "html", "header.html", "footer.html", "default.css", "defaults")
        self._replace("header.html", "</head>", f"{IN_THE_HEAD}</head>")
        version = version_numbers(self._doxygen("--version").split()[0])
        for since, name, old, new in NEWER_VERSIONS:
            if version >= since:
                self._replace(name, old, new)

    def _replace(self, name: str, old: str, new: str) -> None:
        path = self.folder / name
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")

    def _doxygen(self, *arguments: str) -> str:
        program = doxygen.require_doxygen()
        done = subprocess.run(
            [program, *arguments],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            raise KataError(f"{program} failed:\n{done.stderr}")
        return done.stdout + done.stderr

    def _verbatim(self, markup: str, block: bool = True) -> str:
        """The command that has Doxygen pass this HTML through untouched."""
        self._fragments += 1
        name = f"fragment{self._fragments}.html"
        (self.folder / "fragments" / name).write_text(markup, "utf-8")
        return f"@htmlinclude{'[block]' * block} {name}"
