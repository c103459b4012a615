"""The Jinja set-up that the report and the docs' figures share."""

import re

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup, escape

from cuda_katas.report import wording


def templates(*packages: str) -> Environment:
    """Finds the report's templates, and those of `packages`. All but Markdown is escaped."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*packages, "cuda_katas.report")]),
        autoescape=select_autoescape(disabled_extensions=["md.jinja"], default=True),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    words = (wording.figure, wording.duration, wording.plural, wording.percent, wording.sentence)
    environment.filters.update({function.__name__: function for function in words}, prose=_prose)
    return environment


def _prose(text: str) -> Markup:
    """Escape a message, and set what it has in backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
