"""Markdown to HTML, section by section.

Doxygen's own dialect takes `<<<`, `#`, `%` and `@` for markup, and needs LaTeX or a script for
formulas. So pages are parsed as GitHub parses them, and formulas become MathML.
"""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

LEXERS = {"cuh": "cuda", "hpp": "cpp"}
SEVERITY = re.compile(r"\b(error|warning|help):")

#: Where a link or image leads in the book. None leaves its text without the link.
Resolve = Callable[[str], str | None]


@dataclass(frozen=True)
class Section:
    """From one `##` heading to the next. What precedes the first has no anchor or title."""

    anchor: str
    title: str
    html: str
    text: str


def _formula(latex: str, options: dict[str, bool]) -> str:
    return convert(latex, display="block" if options["display_mode"] else "inline")


def _code(source: str, language: str, _attributes: str) -> str:
    if language == "text":
        return SEVERITY.sub(r'<span class="\1">\1:</span>', html.escape(source))
    try:
        lexer = get_lexer_by_name(LEXERS.get(language, language))
    except ClassNotFound:
        return ""
    return highlight(source, lexer, HtmlFormatter(nowrap=True))


PARSER = (
    MarkdownIt("commonmark", {"highlight": _code})
    .enable(["table", "strikethrough"])
    .use(anchors_plugin, max_level=6)
    .use(dollarmath_plugin, allow_space=False, allow_digits=False, renderer=_formula)
)


def anchors(markdown: str) -> set[str]:
    """Of its headings, as GitHub names them."""
    headings = [token for token in PARSER.parse(markdown) if token.type == "heading_open"]
    return {str(token.attrs["id"]) for token in headings}


def sections(markdown: str, anchor_prefix: str, resolve: Resolve) -> Iterator[Section]:
    groups: list[list[Token]] = [[]]
    for token in PARSER.parse(markdown):
        _relink(token.children or [], resolve)
        if token.type == "heading_open":
            token.attrs["id"] = f"{anchor_prefix}{token.attrs['id']}"
            if token.tag == "h2" and token.level == 0:
                groups.append([])
        groups[-1].append(token)
    yield _section("", "", groups[0])
    for opening, title, _closing, *body in groups[1:]:
        yield _section(str(opening.attrs["id"]), _text([title]), body)


def inline(markdown: str) -> str:
    return str(PARSER.renderInline(markdown))


def _section(anchor: str, title: str, tokens: list[Token]) -> Section:
    rendered = PARSER.renderer.render(tokens, PARSER.options, {})
    return Section(anchor, title, rendered, _text(tokens))


def _relink(tokens: list[Token], resolve: Resolve) -> None:
    for index, token in enumerate(tokens):
        if token.type == "image":
            token.attrs["src"] = resolve(str(token.attrs["src"])) or ""
        elif token.type == "link_open":
            if target := resolve(str(token.attrs["href"])):
                token.attrs["href"] = target
            else:
                closing = next(later for later in tokens[index:] if later.type == "link_close")
                token.hidden = closing.hidden = True


def _text(tokens: list[Token]) -> str:
    """The prose alone, without code blocks or markup."""
    return " ".join("".join(map(_words, token.children)) for token in tokens if token.children)


def _words(token: Token) -> str:
    if token.type == "softbreak":
        return " "
    return token.content if token.type in ("text", "code_inline") else ""
