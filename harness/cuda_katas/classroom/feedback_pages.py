"""The feedback pages and the class page: HTML with no script, each whole in one file."""

import functools
from pathlib import Path

from jinja2 import Environment

from cuda_katas.classroom import summary
from cuda_katas.classroom.grades import ClassGrades, format_points
from cuda_katas.classroom.hidden import for_students
from cuda_katas.classroom.layout import CLASS_PAGE, FEEDBACK
from cuda_katas.files import write_whole
from cuda_katas.pictures.templating import templates
from cuda_katas.render.findings import source_line


def write_pages(grades: ClassGrades, out: Path) -> None:
    for grade in grades.grades:
        page = out / FEEDBACK / f"{grade.submission.slug}.html"
        if not (grade.is_kept and page.exists()):
            write_page(page, "feedback.html", grades=grades, grade=grade)
    write_page(out / CLASS_PAGE, "class.html", grades=grades, summary=summary)


def write_page(path: Path, template: str, **values: object) -> None:
    text = _environment().get_template(template).render(values)
    write_whole(path, text.encode(errors="replace"))


@functools.cache
def _environment() -> Environment:
    environment = templates(Path(__file__).with_name("html"))
    environment.filters.update(
        points=format_points, source_line=source_line, for_students=for_students
    )
    return environment
