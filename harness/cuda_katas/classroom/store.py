"""Results on disk, one a file, each under a key that names all that it was judged from."""

import json
from dataclasses import dataclass
from pathlib import Path

from cuda_katas.errors import KataError
from cuda_katas.files import write_whole
from cuda_katas.result import Result

FORMAT = 1


@dataclass(frozen=True)
class Stored:
    result: Result
    isolation: str  #: Which sandbox it ran in.
    reference: Result | None = None  #: Of a timing: the solution's run on the same GPU.


def save(path: Path, key: str, stored: Stored) -> None:
    record = {
        "format": FORMAT,
        "key": key,
        "isolation": stored.isolation,
        "result": stored.result.to_record(),
        "reference": stored.reference.to_record() if stored.reference else None,
    }
    write_whole(path, json.dumps(record).encode())


def load(path: Path, key: str) -> Stored | None:
    """None if nothing is stored for this key, so that the work must be done."""
    try:
        record = json.loads(path.read_bytes())
        if record["format"] != FORMAT:
            raise KataError(
                f"{path} has format {record['format']}, and this kata reads format {FORMAT}. "
                "Use the kata that wrote it, or grade into a new folder."
            )
        if record["key"] != key:
            return None
        return Stored(
            Result.from_record(record["result"]),
            record["isolation"],
            Result.from_record(record["reference"]) if record["reference"] else None,
        )
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None  # Missing, or cut short by a power failure.
