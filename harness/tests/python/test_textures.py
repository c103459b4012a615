"""The simulator's lookups in textures and surfaces return what an H100's did."""

import lzma
import runpy
import struct
from pathlib import Path

from labels import describe

from cuda_katas.program import Program, run_program

TEXTURES = Path(__file__).parents[1] / "textures"


def tolerance(case):
    """Zero means the same bits. Texels that are floats lie within 4 of zero."""
    if case.lookup == "by_gradient":
        return 8 * 3 / 256  # The card's logarithm is a table's: three steps of a level's weight.
    if case.srgb:
        return 2**-7  # The card has a coarse table.
    if case.channel == "b" and case.as_fraction and (case.linear or case.lookup == "gather"):
        return 1.01 / 32767
    if case.linear or case.linear_levels:
        return {"f": 2**-21, "e": 2**-9}.get(case.channel, 0)  # A last place, for texels near 4.
    return 0


def agree(ours, theirs, bound):
    pairs = zip(struct.unpack("<4f", ours), struct.unpack("<4f", theirs), strict=True)
    return ours == theirs or (bound > 0 and all(abs(a - b) <= bound for a, b in pairs))


def is_comparable(case, query):
    """In three dimensions the card adds the gradients to the coordinates, which may swamp them."""
    adds = case.lookup == "by_gradient" and case.geometry == "3d"
    return not adds or all(abs(coordinate) < 1000 for coordinate in query[:3])


def test_every_recorded_lookup_agrees(tmp_path):
    cases = runpy.run_path(str(TEXTURES / "cases.py"))["all_cases"]()
    listed, found = tmp_path / "cases", tmp_path / "results"
    listed.write_bytes(b"".join(case.pack() for case in cases))
    result = run_program(Program([TEXTURES / "lookups.cu"], arguments=[str(listed), str(found)]))
    assert result.passed, describe(result)
    assert not result.findings, describe(result)

    simulated = struct.iter_unpack("16s", found.read_bytes())
    recorded = struct.iter_unpack("16s", lzma.decompress((TEXTURES / "h100.xz").read_bytes()))
    lookups = [(case, query) for case in cases for query in case.points]
    differences = [
        (case, query, ours.hex(" ", 4), theirs.hex(" ", 4))
        for (case, query), (ours,), (theirs,) in zip(lookups, simulated, recorded, strict=True)
        if is_comparable(case, query) and not agree(ours, theirs, tolerance(case))
    ]
    assert differences[:5] == []
