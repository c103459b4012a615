"""Linking compiled units with the simulator, or with the real runtime."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cuda_katas.judge import symbols
from cuda_katas.judge.compiler import Unit
from cuda_katas.judge.process import Command, Sandbox, run, unconfined
from cuda_katas.judge.source import OwnFiles
from cuda_katas.lessons import Lesson
from cuda_katas.result import Finding
from cuda_katas.setup.harness import Toolchain
from cuda_katas.wording import word

EXECUTABLE = "program"
#: The C functions of the CUDA runtime, the driver and the toolkit's libraries.
CUDA_SYMBOL = re.compile(
    r"(_*cuda|cu(?=[A-Z])|cublas|cudnn|cufft|cupti|curand|cusolver|cusparse|cutensor"
    r"|nccl|npp|nvJitLink|nvjpeg|nvml|nvrtc|nvtx)\w*"
)
LINK_ERROR = re.compile(
    r"(?:(?P<file>/[^:]*):(?P<line>\d+):.*?)?"
    r"(?P<problem>undefined reference to|multiple definition of) [`'](?P<name>[^']*)'"
)


@dataclass(frozen=True)
class Linker:
    toolchain: Toolchain
    #: Whose check holds `main`. None links a whole program.
    lesson: Lesson | None = None
    for_gpu: bool = False
    sandbox: Sandbox = unconfined

    def link(self, units: Sequence[Unit], folder: Path, files: OwnFiles) -> list[Finding]:
        """Write EXECUTABLE in `folder`, or say why that cannot be done."""
        objects = [unit.object for unit in units]
        search = [self.toolchain.libraries]
        argv = [self.toolchain.cxx, "-o", EXECUTABLE, *map(str, objects), "-Wl,--no-as-needed"]
        if self.lesson:
            check = f"-lcheck_{self.lesson.name}"
            argv += ["-Wl,--whole-archive", check, "-Wl,--no-whole-archive"]
            argv += ["-lkata_check_gpu" if self.for_gpu else "-lkata_check_sim"]
        if self.for_gpu:
            search.append(self.toolchain.cuda_libraries)
            argv += ["-lcublas", "-lcudart"]
        else:
            argv += [*self._stand_ins(objects, folder), "-lkata_sim"]
        argv += ["-lkata_report", *self.toolchain.link_flags]
        for path in search:
            argv += ["-L", path, "-Xlinker", f"-rpath={path}"]

        reads = [*objects, Path(self.toolchain.libraries)]
        done = run(Command(argv, folder, reads, {"LC_ALL": "C"}), self.sandbox)
        if done.status == 0:
            return []
        ours = word("internal", "tool", tool="the linker", log=done.output[-2000:].strip())
        return self._explain(done.output, files) or [ours]

    def _stand_ins(self, objects: Sequence[Path], folder: Path) -> list[str]:
        """A source file in which each CUDA function that the simulator lacks says so if called."""
        offered = symbols.exported(Path(self.toolchain.libraries, "libkata_sim.so"))
        lacking = sorted(filter(CUDA_SYMBOL.fullmatch, symbols.undefined(objects) - offered))
        if not lacking:
            return []
        lines = ["void kata_sim_unsupported(const char* name);"]
        lines += [f'void {name}() {{ kata_sim_unsupported("{name}"); }}' for name in lacking]
        (folder / "stand_ins.cpp").write_text('extern "C" {\n' + "\n".join(lines) + "\n}\n")
        return ["stand_ins.cpp"]

    def _explain(self, log: str, files: OwnFiles) -> list[Finding]:
        findings: dict[str, Finding] = {}
        for match in LINK_ERROR.finditer(log):
            name = match["name"]
            place = files.locate(match["file"], int(match["line"])) if match["file"] else None
            if name.startswith("kata::"):
                continue
            if match["problem"].startswith("multiple"):
                variant = "defined-twice"
            elif name == "main":
                variant = "no-main"
            else:
                variant = "contract" if self.lesson and not place else "undefined"
            places = [place] if place else []
            findings.setdefault(name, word("compile-error", variant, places, name=name))
        return list(findings.values())
