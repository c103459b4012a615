"""Which elements of an output the cells of an error map stand for."""

from dataclasses import dataclass, replace
from typing import Self

from cuda_katas import schema

#: What each character means, from the least grave to the most.
STATES = {" ": "unchecked", ".": "right", "x": "wrong", "?": "unwritten"}


@dataclass(frozen=True)
class ErrorMap:
    array: str
    rows: int
    cols: int
    cell_rows: int
    cell_cols: int
    cells: list[str]

    @classmethod
    def of(cls, event: schema.ErrorMap) -> Self:
        sides = event["rows"], event["cols"], event["cell_rows"], event["cell_cols"]
        return cls(event["array"], *sides, event["cells"])

    @property
    def is_vector(self) -> bool:
        """Then its cells are folded into lines."""
        return self.cols == 1

    @property
    def width(self) -> int:
        return max(map(len, self.cells))

    @property
    def states(self) -> dict[str, str]:
        return {cell: state for cell, state in STATES.items() if cell in "".join(self.cells)}

    @property
    def scale(self) -> str:
        shape = f"{self.rows:,}" if self.is_vector else f"{self.rows:,} x {self.cols:,}"
        cell = f"{self.cell_rows:,}" + ("" if self.is_vector else f" x {self.cell_cols:,}")
        grouped = self.cell_rows * self.cell_cols > 1
        return f"{shape} elements" + (f", {cell} to a cell" if grouped else "")

    def first_index(self, line: int) -> int:
        """The row, or in a vector the element, at which a line of cells starts."""
        return line * self.cell_rows * (self.width if self.is_vector else 1)

    def halved(self) -> Self:
        """With its lines paired. A fault in either shows."""
        pairs = (self.cells[at : at + 2] for at in range(0, len(self.cells), 2))
        gravity = list(STATES).index
        cells = ["".join(max(c, key=gravity) for c in zip(*pair, strict=True)) for pair in pairs]
        return replace(self, cells=cells, cell_rows=2 * self.cell_rows)
