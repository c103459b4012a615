"""The page on which one steps through a block: one HTML file, which needs nothing beside it."""

from pathlib import Path

from cuda_katas.pictures.listing import coloured
from cuda_katas.pictures.templating import templates
from cuda_katas.result import Result
from cuda_katas.tracing import steps, story
from cuda_katas.tracing.records import Trace


def render_film(result: Result, trace: Trace, title: str) -> str:
    film = trace.get("film")
    shown = dict.fromkeys(step["file"] for step in film["steps"]) if film else {}
    return (
        templates(Path(__file__).with_name("html"))
        .get_template("film.html")
        .render(
            title=title,
            trace=trace,
            thread=steps.who(trace["thread"], with_launch=True) if film else "",
            sections=list(story.whole(trace, result.sources)),
            files={name: coloured(result.sources.get(name, "")) for name in shown},
        )
    )
