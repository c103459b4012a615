"""The report: one HTML file with no script, which needs nothing beside it."""

import re
from collections.abc import Iterable

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from cuda_katas.report import outputs, roofline, warp, wording
from cuda_katas.report.listing import listings
from cuda_katas.report.speed import Timing, comparisons
from cuda_katas.result import Result


def render_page(result: Result, title: str, bests: Iterable[Timing] = ()) -> str:
    """`bests` are the student's fastest times before this run."""
    environment = Environment(
        loader=PackageLoader("cuda_katas.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        figure=wording.figure, duration=wording.duration, plural=wording.plural, prose=_prose
    )
    environment.globals.update(outputs=outputs, roofline=roofline, warp=warp, wording=wording)
    return environment.get_template("page.html").render(
        result=result,
        title=title,
        files=listings(result),
        comparisons=comparisons(result, bests),
    )


def _prose(text: str) -> Markup:
    """Escape a message, and set what it has in backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
