#!/usr/bin/env python3
"""Write schema.hpp and schema.cpp from harness/cuda_katas/schema.py."""

import sys
from collections.abc import Iterator
from pathlib import Path
from types import NoneType
from typing import Any, Literal, NotRequired, get_args, get_origin, is_typeddict

FOLDER = Path(__file__).resolve().parent
sys.path.insert(0, str(FOLDER.parent))

from cuda_katas import schema  # noqa: E402 (it needs that path)

SCALARS = {bool: "bool", int: "std::int64_t", float: "double", str: "std::string"}
CONTAINERS = {list: "vector", dict: "map", tuple: "tuple"}
NOTICE = "// Written by write_schema.py from cuda_katas/schema.py, which explains each field.\n"
NOTICE += "// clang-format off\n"
HEADERS = ("cstdint", "map", "optional", "string", "tuple", "variant", "vector")


def cpp_type(hint: Any) -> str:
    origin, parts = get_origin(hint), get_args(hint)
    if origin is None:
        return SCALARS.get(hint, hint.__name__)
    if origin is Literal:
        return SCALARS[str]
    if origin is NotRequired or NoneType in parts:
        return f"std::optional<{cpp_type(parts[0])}>"
    return f"std::{CONTAINERS.get(origin, 'variant')}<{', '.join(map(cpp_type, parts))}>"


def fields(record: Any) -> dict[str, Any]:
    """Those that C++ sends."""
    added = schema.InPart.__optional_keys__ & record.__optional_keys__
    return {name: hint for name, hint in record.__annotations__.items() if name not in added}


def records_in(hint: Any) -> Iterator[type]:
    """Each after those that it holds."""
    for part in fields(hint).values() if is_typeddict(hint) else get_args(hint):
        yield from records_in(part)
    if is_typeddict(hint):
        yield hint


def declare(record: type) -> Iterator[str]:
    yield f"struct {record.__name__} {{"
    for name, hint in fields(record).items():
        is_fixed = get_origin(hint) is Literal and len(get_args(hint)) == 1
        start = f' = "{get_args(hint)[0]}"' if is_fixed else "{}"
        yield f"  {cpp_type(hint)} {name}{start};"
    if record in schema.COUNTED:
        yield "  std::map<std::string, std::uint64_t> counts{};"
    yield "};"
    if record in schema.EVENTS:
        yield f"void emit(const {record.__name__}& event);"
    yield ""


def define(record: type) -> Iterator[str]:
    name = record.__name__
    yield f"static void to_json(json& out, [[maybe_unused]] const {name}& in) {{"
    yield f"  out = {'encode(in.counts)' if record in schema.COUNTED else 'json::object()'};"
    for field, hint in fields(record).items():
        guard = f"if (in.{field}) " * (get_origin(hint) is NotRequired)
        yield f'  {guard}out["{field}"] = encode(in.{field});'
    yield "}"
    if event := schema.EVENTS.get(record):
        yield f'void emit(const {name}& event) {{ events::emit("{event}", encode(event)); }}'
    yield ""


def generated_files() -> dict[Path, str]:
    records = dict.fromkeys(record for event in schema.EVENTS for record in records_in(event))
    start, end = ["", "namespace kata::schema {", ""], ["}  // namespace kata::schema", ""]
    header = ["#pragma once", "", *(f"#include <{name}>" for name in HEADERS), *start]
    header += [line for record in records for line in declare(record)]
    source = ['#include "events/channel.hpp"', '#include "events/encode.hpp"', *start]
    source += ["using nlohmann::json;", "", *(line for it in records for line in define(it))]
    files = {"schema.hpp": header, "schema.cpp": source}
    return {FOLDER / name: NOTICE + "\n".join(lines + end) for name, lines in files.items()}


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text)
