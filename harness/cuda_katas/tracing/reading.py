"""Reads the simulator's answer, and gives its files the names by which the student knows them."""

import functools
import json
from collections.abc import Sequence
from typing import Any

from cuda_katas.judging.source import OwnFiles
from cuda_katas.result import Location
from cuda_katas.tracing.records import Trace


def read_trace(answer: str, launched_at: Sequence[list[Location]], files: OwnFiles) -> Trace:
    """`launched_at` has the student's own frames for each of its launches."""

    @functools.cache
    def name_of(path: str) -> str:
        place = files.locate(path, 1) if path.startswith("/") else None
        return place.file if place else path

    def rename(fields: dict[str, Any]) -> dict[str, Any]:
        if "line" in fields and isinstance(fields.get("file"), str):
            fields["file"] = name_of(fields["file"])
        return fields

    trace: Trace = json.loads(answer, object_hook=rename)
    for launch, frames in zip(trace["launches"], launched_at, strict=True):
        if frames:
            launch["file"], launch["line"] = frames[0].file, frames[0].line
    return trace
