"""The Jinja set-up that the report and the docs' figures share."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from markupsafe import Markup, escape

from cuda_katas.pictures import phrases


def templates(*folders: Path) -> Environment:
    """Finds the report's templates, and those in `folders`. All but Markdown is escaped."""
    environment = Environment(
        loader=FileSystemLoader([*folders, Path(__file__).with_name("templates")]),
        autoescape=select_autoescape(disabled_extensions=["md.jinja"], default=True),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    words = (phrases.figure, phrases.duration, phrases.plural, phrases.percent, phrases.sentence)
    environment.filters.update({function.__name__: function for function in words}, prose=_prose)
    return environment


def _prose(text: str) -> Markup:
    """Escape a message, and set what it has in backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
