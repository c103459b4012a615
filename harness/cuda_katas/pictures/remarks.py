"""What a kernel's counts say beyond its traffic: local memory, spills, and lines that never ran."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

from cuda_katas import schema
from cuda_katas.pictures.phrases import figure, plural
from cuda_katas.schema import count

#: A line on which no more lanes than this are active is pointed out.
FEW_LANES = 24


def never_ran(line: schema.LineCounts) -> bool:
    return not count(line, "warp_instructions")


def remarks_on_line(counted: Sequence[schema.LineCounts]) -> Iterator[str]:
    """Of one line, which several kernels may have counted."""
    if all(map(never_ran, counted)):
        yield "never ran"
    if (lanes := min(line.get("active_lanes", 32) for line in counted)) <= FEW_LANES:
        yield f"{figure(lanes)} of 32 lanes"
    if local := sum(count(line, "local_bytes") for line in counted):
        yield f"local · {plural(local, 'byte')}"


def remarks_on(kernel: schema.Kernel, with_idle_lines: bool = True) -> Iterator[str]:
    has_several_files = len({line["file"] for line in kernel["lines"]}) > 1

    def named(lines: Iterable[schema.LineCounts]) -> str:
        names = [
            f"{PurePath(line['file']).name}:" * has_several_files + str(line["line"])
            for line in sorted(lines, key=lambda line: (line["file"], line["line"]))
        ]
        return f"line{'s' * (len(names) > 1)} {', '.join(names)}"

    # Stores alone are how printf takes its arguments.
    if count(kernel, "local_load_bytes"):
        lines = named(line for line in kernel["lines"] if count(line, "local_bytes"))
        yield (
            f"{count(kernel, 'local_bytes'):,} bytes went through local memory, on {lines}. "
            "It is as slow as global memory. An array stays in registers only if the compiler "
            "knows every index: give its loops constant bounds, and `#pragma unroll`."
        )
    if stores := kernel.get("spill_store_bytes"):
        yield (
            f"Its {kernel['registers']} registers are too few, so ptxas spills to local memory: "
            f"its code has {stores:,} bytes of spill stores and {kernel['spill_load_bytes']:,} of "
            "spill loads, which the counts leave out. Hold fewer values at once, or loosen "
            "`__launch_bounds__`."
        )
    if with_idle_lines and (idle := list(filter(never_ran, kernel["lines"]))):
        yield f"No thread ran {named(idle)}."
