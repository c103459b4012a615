"""Filling one column of a gradebook that Canvas, Moodle or Blackboard exported."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from cuda_katas.classroom.grades import ClassGrades, format_points
from cuda_katas.classroom.lms import Student
from cuda_katas.errors import KataError

MAX_BYTES = 64 << 20
DELIMITERS = ",;\t"
#: Canvas and Blackboard end the heading of a column that takes grades with its id.
ASSIGNMENT = re.compile(r"(?P<title>.+?) *(\(\d+\)|(\[[^\]]*\] *)?\|\d+)")
#: Moodle translates the word, and its headings too.
PARTICIPANT = re.compile(r"\D*(\d+)")
ID_HEADINGS = ("ID", "Username")
NAME_HEADINGS = (
    *("SIS User ID", "SIS Login ID", "Student ID", "ID number"),
    *("Email address", "Student", "Full name"),
)
#: Canvas's words.
EXCUSED, TEST_STUDENT = "EX", "Student, Test"


@dataclass(frozen=True)
class Gradebook:
    rows: list[list[str]]  #: All of them, the headings and the empty ones too.
    first: int  #: The row of the headings.
    column: int
    #: How it was saved, so that it can be saved the same way.
    marked: bool
    delimiter: str
    line_ending: str
    quotes_all: bool

    @classmethod
    def read(cls, path: Path, column: str | None) -> Self:
        if path.stat().st_size > MAX_BYTES:
            raise KataError(f"{path} is larger than {MAX_BYTES >> 20} MiB, a gradebook's limit.")
        content = path.read_bytes()
        if b"\0" in content:
            raise KataError(f"{path} is a workbook or UTF-16 text. Export or save it as CSV.")
        # Whatever its encoding, the bytes that we do not change go back as they came.
        text = content.decode("utf-8-sig", errors="surrogateescape")
        top = next((line for line in text.splitlines() if line.strip(f'{DELIMITERS}" ')), "")
        delimiter = max(DELIMITERS, key=re.sub(r'"[^"]*"', "", top).count)
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True))
        except csv.Error as error:
            raise KataError(f"{path} is not valid CSV: {error}.") from error
        first = next((index for index, row in enumerate(rows) if any(map(str.strip, row))), None)
        if first is None:
            raise KataError(f"{path} is empty.")
        book = cls(
            rows,
            first,
            _choose_column(path, [heading.strip() for heading in rows[first]], column),
            marked=content.startswith(codecs.BOM_UTF8),
            delimiter=delimiter,
            line_ending="\r\n" if "\r\n" in text else "\n",
            quotes_all=top.startswith('"'),
        )
        if book.column == 0 or not any(book._id(row) for row in book._student_rows(rows)):
            raise KataError(
                f"{path} has no students' ids: expected Canvas's column ID, Blackboard's Username, "
                "or first of all the Identifier of Moodle's grading worksheet."
            )
        return book

    def filled(self, grades: ClassGrades) -> tuple[bytes, list[str]]:
        """The file with each known total in it, and notes on what was left as it was."""
        rows = [list(row) for row in self.rows]
        roster, notes = self._student_rows(rows), []
        has_commas = any(re.fullmatch(r"\d+,\d\d?", cell) for row in rows for cell in row)
        decimal_sign = "," if has_commas else "."
        matches = [(it, self._rows_of(it.submission.student, roster)) for it in grades.grades]
        claimed = [id(row) for _, found in matches for row in found]
        for grade, found in matches:
            key = grade.submission.student.key
            if len(found) != 1:
                notes.append(f"{key} has {len(found) or 'no'} rows in the gradebook.")
            elif claimed.count(id(row := found[0])) > 1:
                notes.append(f"{key} shares a gradebook row with another submission.")
            elif self._cell(row, self.column).upper() == EXCUSED:
                notes.append(f"{key} is excused in the gradebook, and stays so.")
            elif grade.total is not None:
                row += [""] * (self.column + 1 - len(row))
                row[self.column] = format_points(grade.total).replace(".", decimal_sign)
        if absent := [self._label(row) for row in roster if id(row) not in claimed]:
            notes.append(
                f"In the gradebook with no submission, and left alone: {'; '.join(absent)}."
            )
        if (most := self._points_possible()) not in (None, round(grades.possible, 2)):
            notes.append(
                f"The gradebook's column is out of {format_points(most)}, but the lessons are "
                f"worth {format_points(grades.possible)}. The totals were not scaled."
            )
        return self._saved(rows), notes

    @cached_property
    def _headings(self) -> list[str]:
        return [heading.strip() for heading in self.rows[self.first]]

    def _student_rows(self, rows: list[list[str]]) -> list[list[str]]:
        below = rows[self.first + 1 :]
        return [row for row in below if self._id(row) and self._cell(row, 0) != TEST_STUDENT]

    @staticmethod
    def _cell(row: Sequence[str], column: int) -> str:
        return unicodedata.normalize("NFC", row[column].strip()) if column < len(row) else ""

    def _under(self, row: Sequence[str], headings: Sequence[str]) -> list[str]:
        return [self._cell(row, at) for at, it in enumerate(self._headings) if it in headings]

    def _id(self, row: Sequence[str]) -> str:
        # In some languages Moodle's first heading is ID too. Canvas's never comes first.
        if self._headings[0] != "ID" and (ids := self._under(row, ID_HEADINGS)):
            return ids[0]
        participant = PARTICIPANT.fullmatch(self._cell(row, 0))
        return participant[1] if participant else ""

    def _label(self, row: Sequence[str]) -> str:
        name = next(iter(self._under(row, ("Student", "Full name"))), "") or self._id(row)
        return name.encode(errors="replace").decode()

    def _rows_of(self, student: Student, roster: list[list[str]]) -> list[list[str]]:
        """By the LMS's id. A folder has none, so its name must be an id, a login or a name."""
        wanted = (student.lms_id or student.key).casefold()
        by_id = [row for row in roster if self._id(row).casefold() == wanted]
        if by_id or student.lms_id:
            return by_id
        return [r for r in roster if wanted in map(str.casefold, self._under(r, NAME_HEADINGS))]

    def _points_possible(self) -> float | None:
        stated = re.findall(r"Total Pts: ([\d.,]+)", self._headings[self.column])
        for row in self.rows[self.first + 1 :]:
            is_canvas = self._cell(row, 0) == "Points Possible"
            stated += [self._cell(row, self.column)] * is_canvas
            stated += self._under(row, ["Maximum Grade"])
        numbers = [text for text in stated if re.fullmatch(r"\d+([.,]\d\d?)?", text)]
        return float(numbers[0].replace(",", ".")) if numbers else None

    def _saved(self, rows: list[list[str]]) -> bytes:
        text = io.StringIO()
        csv.writer(
            text,
            delimiter=self.delimiter,
            lineterminator=self.line_ending,
            quoting=csv.QUOTE_ALL if self.quotes_all else csv.QUOTE_MINIMAL,
        ).writerows(rows)
        return text.getvalue().encode("utf-8-sig" if self.marked else "utf-8", "surrogateescape")


def _choose_column(path: Path, headings: list[str], wanted: str | None) -> int:
    titles = {
        index: match["title"] if match else heading
        for index, heading in enumerate(headings)
        if (match := ASSIGNMENT.fullmatch(heading)) or heading == "Grade"
    }
    if wanted is None:
        found = list(titles)
    else:
        found = [index for index, heading in enumerate(headings) if heading == wanted]
        found = found or [
            at for at, title in titles.items() if title.casefold() == wanted.casefold()
        ]
    if len(found) == 1:
        return found[0]
    choices = ", ".join(repr(headings[index]) for index in found or titles or range(len(headings)))
    trouble = f"has no single column {wanted!r}" if wanted else "does not show which column to fill"
    raise KataError(f"{path} {trouble}. Give --column one of {choices}.")
