"""Records a GPU's answers in h100.tar.xz. Run it after changing forms.txt, cases.cpp or program.cu.

Usage: python3 record.py RECORDER ARCHIVE, where RECORDER is CMake's target `record_answers`.
"""

import re
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ARCHITECTURE = "sm_90"
FORMS_PER_MODULE = 100  # As in recorder.cpp.
TYPE = re.compile(r"pred|[bsuf](8|16|32|64)|bf16|b?f16x2|tf32")


def expand(pattern: str) -> Iterator[str]:
    """Expand braces, innermost first; nested ones give some strings more than once."""
    group = re.search(r"\{([^{}]*)\}", pattern)
    if not group:
        yield pattern
        return
    for choice in group[1].split(","):
        yield from expand(pattern[: group.start()] + choice + pattern[group.end() :])


def name_types(form: str) -> str:
    types = [part for part in form.split()[0].split(".") if TYPE.fullmatch(part)]
    return re.sub(r"\$(\d)", lambda reference: types[int(reference[1]) - 1], form)


def read_forms() -> list[str]:
    lines = (HERE / "forms.txt").read_text().splitlines()
    patterns = [line for line in lines if line and not line.startswith("#")]
    return list(dict.fromkeys(name_types(form) for line in patterns for form in expand(line)))


def register_bits(kind: str) -> int:
    return 64 if kind.endswith("64") else 16 if kind.endswith(("8", "16")) else 32


def kernel(name: str, form: str) -> str:
    """One thread for each case, which is four 64-bit sources and then two results."""
    opcode, *kinds = form.split()
    split = kinds.index("=")
    before: list[str] = []
    after: list[str] = []
    sources: list[str] = []
    results: list[str] = []
    for slot, kind in enumerate(kinds[split + 1 :]):
        bits = register_bits(kind)
        before.append(f".reg .b{bits} s{slot}; ld.global.b{bits} s{slot}, [at+{8 * slot}];")
        if kind == "carry":
            before.append(f"and.b32 s{slot}, s{slot}, 1; add.cc.u32 s{slot}, s{slot}, -1;")
        elif kind == "pred":
            before.append(f"and.b32 s{slot}, s{slot}, 1; setp.ne.b32 p{slot}, s{slot}, 0;")
            sources.append(f"p{slot}")
        else:
            sources.append(kind if kind.startswith("0x") else f"s{slot}")
    for slot, kind in enumerate(kinds[:split], start=4):
        bits = register_bits(kind)
        before.append(f".reg .b{bits} d{slot};")
        if kind == "carry":
            after.append(f"addc.u32 d{slot}, 0, 0;")
        elif kind == "pred":
            after.append(f"selp.b32 d{slot}, 1, 0, p{slot};")
            results.append(f"p{slot}")
        else:
            results.append(f"d{slot}")
        after.append(f"st.global.b{bits} [at+{8 * slot}], d{slot};")
    body = "\n".join([*before, f"{opcode} {'|'.join(results)}, {', '.join(sources)};", *after])
    return f""".visible .entry {name}(.param .u64 cases) {{
.reg .pred p<6>; .reg .b32 block; .reg .b64 at;
ld.param.u64 at, [cases]; mov.u32 block, %ctaid.x; mad.wide.u32 at, block, 48, at;
{body}
ret;
}}
"""


def assemble(forms: list[str], cubin: Path) -> None:
    source = cubin.with_suffix(".ptx")
    kernels = "".join(kernel(f"form{index}", form) for index, form in enumerate(forms))
    source.write_text(f".version 8.1\n.target {ARCHITECTURE}\n.address_size 64\n{kernels}")
    subprocess.run(["ptxas", f"-arch={ARCHITECTURE}", source, "-o", cubin], check=True)


def record_program(folder: Path) -> None:
    program = folder / "program"
    flags = ["-G", "-std=c++17", f"-gencode=arch=compute_80,code={ARCHITECTURE}"]
    subprocess.run(["nvcc", *flags, HERE / "program.cu", "-o", program], check=True)
    (folder / "program.txt").write_bytes(subprocess.check_output([program]))


def record(recorder: Path, archive: Path) -> None:
    forms = read_forms()
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        folder = Path(name)
        (folder / "forms").write_text("".join(f"{form}\n" for form in forms))
        program = pool.submit(record_program, folder)
        starts = range(0, len(forms), FORMS_PER_MODULE)
        modules = [forms[start : start + FORMS_PER_MODULE] for start in starts]
        list(pool.map(assemble, modules, [folder / f"{start}.cubin" for start in starts]))
        subprocess.run([recorder.resolve()], cwd=folder, check=True)
        program.result()
        with tarfile.open(archive, "w:xz") as tar:
            for member in ("forms", "answers", "program.txt"):
                tar.add(folder / member, member)


if __name__ == "__main__":
    record(Path(sys.argv[1]), Path(sys.argv[2]))
