"""The simulator prints for differential/program.cu what an H100 printed."""

import tarfile
from pathlib import Path

from labels import describe

from cuda_katas.program import Program, run_program

DIFFERENTIAL = Path(__file__).parents[1] / "differential"
#: Units in the last place, for rows that rest on an approximate instruction.
UNITS = {"~f16": 2, "~f32": 4, "~f64": 2}


def rows(text):
    for line in text.splitlines():
        name, _, values = line.rpartition(":")
        yield name, [int(value, 16) for value in values.split()]


def test_collectives_atomics_maths_and_tensor_instructions_agree(capfd):
    with tarfile.open(DIFFERENTIAL / "h100.tar.xz") as archive:
        recorded = list(rows(archive.extractfile("program.txt").read().decode()))
    result = run_program(Program([DIFFERENTIAL / "program.cu"]))
    assert result.passed, describe(result)
    simulated = list(rows(capfd.readouterr().out))

    assert recorded
    assert [name for name, _ in simulated] == [name for name, _ in recorded]
    differences = [
        (name, lane, hex(ours), hex(theirs))
        for (name, our_row), (_, their_row) in zip(simulated, recorded, strict=True)
        for lane, (ours, theirs) in enumerate(zip(our_row, their_row, strict=True))
        if abs(ours - theirs) > UNITS.get(name.split()[0], 0)
    ]
    assert differences == []
