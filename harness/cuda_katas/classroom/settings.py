"""Reading a TOML table strictly, so that a slip in a course file cannot change a grade unseen."""

import contextlib
import difflib
import math
import re
import tomllib
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, NoReturn, Self

from cuda_katas.errors import KataError
from cuda_katas.files import decode_text

#: What a word processor or a web page makes of quotes and spaces.
TYPOGRAPHY = str.maketrans("“”„\N{NO-BREAK SPACE}", '""" ')

SINGLE_QUOTED = re.compile(r"‘([^\"\n]*?)’(?= *([\]},.#=]|$))", re.MULTILINE)
#: As an LMS shows a deadline. TOML 1.0 insists on the seconds.
TIME_WITHOUT_SECONDS = re.compile(r"(= *\d{4}-\d\d-\d\d[T ]\d\d:\d\d)(?![:\d])")


def _as_meant(text: str) -> str:
    quoted = SINGLE_QUOTED.sub(r'"\1"', text.translate(TYPOGRAPHY))
    return TIME_WITHOUT_SECONDS.sub(r"\1:00", quoted)


def _advice(text: str, error: tomllib.TOMLDecodeError) -> str:
    place = re.search(r"at line (\d+)", str(error))
    line = text.splitlines()[-1] if not place else text.split("\n")[int(place[1]) - 1]
    if line.lstrip().startswith("[student."):
        return ' Give each student one table, with the name in quotes: [student."Zoë Ng"].'
    if "\\" in line:
        return " Write a path with / in place of \\."
    return " Write a fraction with a point: 7.5." if re.search(r"= *\d+,\d", line) else ""


class Table:
    def __init__(self, values: dict[str, Any], file: Path, prefix: str = "") -> None:
        self._values, self._file, self._prefix = values, file, prefix

    @classmethod
    def read(cls, file: Path) -> Self:
        try:
            text = decode_text(file.read_bytes(), errors="strict")
        except UnicodeDecodeError:  # Windows' "ANSI".
            text = decode_text(file.read_bytes().decode("cp1252", "replace").encode())
        with contextlib.suppress(tomllib.TOMLDecodeError):
            return cls(tomllib.loads(text), file)
        try:
            return cls(tomllib.loads(_as_meant(text)), file)
        except tomllib.TOMLDecodeError as error:
            raise KataError(f"{file} is not valid TOML: {error}.{_advice(text, error)}") from error

    @property
    def names(self) -> list[str]:
        return list(self._values)

    def refuse(self, name: str, complaint: str) -> NoReturn:
        raise KataError(f"{self._file}: `{self._prefix}{name}` {complaint.removesuffix('.')}.")

    def only(self, *known: str, hint: str = "") -> Self:
        """`hint` ends the complaint about a name that is like none of them."""
        for name in self._values:
            if name not in known:
                close = difflib.get_close_matches(name, known, 1)
                advice = f"Write `{close[0]}`" if close else f"Choose from {', '.join(known)}{hint}"
                self.refuse(name, f"is unknown. {advice}")
        return self

    def table(self, name: str) -> "Table":
        values = self._get(name, "a table", dict) or {}
        return Table(values, self._file, f"{self._prefix}{name}.")

    def text(self, name: str) -> str:
        return self._get(name, "text in quotes", str) or ""

    def words(self, name: str) -> str:
        """Text, a number or a list of them, joined with commas."""
        value = self._get(name, "text or a list", str, int, list)
        items = value if isinstance(value, list) else [] if value is None else [value]
        return ",".join(map(str, items))

    def number(self, name: str, default: float = 0, most: float = math.inf) -> float:
        value = self._get(name, "a number", int, float)
        if value is not None and not (0 <= value <= most and math.isfinite(value)):
            self.refuse(
                name, f"must be from 0 to {most}" if most < math.inf else "must be 0 or more"
            )
        return default if value is None else float(value)

    def numbers(self) -> dict[str, float]:
        return {name: self.number(name) for name in self._values}

    def whole_number(self, name: str, least: int) -> int | None:
        value: int | None = self._get(name, "a whole number", int)
        if value is not None and not least <= value <= 1 << 62:
            self.refuse(name, f"must be from {least} to 2^62")
        return value

    def moment(self, name: str) -> datetime | None:
        """A date alone means the end of that day."""
        value = self._get(name, "a time without quotes, as in 2026-03-14T23:59:59", datetime, date)
        if not isinstance(value, datetime):
            return datetime.combine(value, time.max) if value else None
        if value.tzinfo:
            self.refuse(name, "must have no time zone: write it as your LMS shows it")
        return value

    def _get(self, name: str, expected: str, *types: type) -> Any:
        value = self._values.get(name)
        if value is not None and type(value) not in types:
            self.refuse(name, f"must be {expected}, not {value!r}")
        return value
