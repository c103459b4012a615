"""`kata explain`."""

from typing import Annotated

import typer
from rich.markdown import Markdown

from cuda_katas.errors import KataError
from cuda_katas.render.console import console
from cuda_katas.wording import explanations

WIDEST_PAGE = 100


def explain(
    kind: Annotated[str, typer.Argument(help="The word in brackets after a finding: `race`.")],
) -> None:
    """Explain a kind of finding, with a small example and its fix.

    Example: `kata explain race`.
    """
    pages = explanations()
    page = pages.get(kind.strip("[]").lower().replace("_", "-"))
    if page is None:
        raise KataError(f"no finding is called {kind!r}. The kinds are {', '.join(pages)}.")
    screen = console()
    text = Markdown(page.read_text("utf-8"), code_theme="ansi_dark")
    screen.print(text, width=min(screen.width, WIDEST_PAGE), soft_wrap=False)
