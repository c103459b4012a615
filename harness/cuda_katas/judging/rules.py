"""What an answer may not use, judged from its symbols.

The check catches a library call as it happens, but only at the sizes that it runs.
"""

import functools
import re
from pathlib import Path

from cuda_katas.judging import symbols
from cuda_katas.judging.compiler import Unit
from cuda_katas.judging.source import OwnFiles
from cuda_katas.lessons import Lesson
from cuda_katas.result import Finding
from cuda_katas.wording import MAX_LOCATIONS, word

LIBRARY = re.compile(r"cublas|cudnn|cufft|cusolver|cusparse|cutensor|nccl|npp(?=[is])|nvrtc")
#: The harness's own functions, and ways to call a library without naming it.
OFF_LIMITS = re.compile(r"dlm?open|dlv?sym|kata_\w+|_ZNK?(4kata|7doctest)\w+")
#: Calls that do no work, and so are the last to be pointed at.
HOUSEKEEPING = re.compile(r"Create|Destroy|[GS]et[A-Z]")
#: CUB's headers instantiate EmptyKernel by themselves.
THRUST_KERNEL = re.compile(r"_ZN(3cub|6thrust)(?!.*EmptyKernel)")


def forbidden_symbols(unit: Unit, lesson: Lesson, files: OwnFiles) -> list[Finding]:
    def is_forbidden(symbol: str) -> bool:
        if library := LIBRARY.match(symbol):
            return library[0] not in lesson.libraries
        return bool(OFF_LIMITS.fullmatch(symbol))

    found = sorted(filter(is_forbidden, symbols.undefined([unit.object])))
    if not found:
        return []
    found.sort(key=lambda symbol: bool(HOUSEKEEPING.search(symbol)))
    uses = symbols.uses(unit.object)
    places = dict.fromkeys(filter(None, (files.locate(*uses[symbol], "call") for symbol in found)))
    name = symbols.demangle(found[0]).removesuffix("_v2")
    return [word("not-allowed", "symbol", list(places)[:MAX_LOCATIONS], name=name)]


def forbidden_definitions(unit: Unit, libraries: Path) -> list[Finding]:
    """The executable's symbols come first, so these would take the place of the harness's."""
    relied_on = _c_functions_used_in(libraries)
    for symbol in sorted(symbols.functions(unit.object)):
        if symbol in relied_on or OFF_LIMITS.fullmatch(symbol):
            return [word("not-allowed", "definition", name=symbols.demangle(symbol))]
    return []


@functools.cache
def _c_functions_used_in(libraries: Path) -> set[str]:
    files = [*libraries.glob("libkata_events.so"), *libraries.glob("libkata_check_*.so")]
    return {name for file in files for name in symbols.imported(file) if not name.startswith("_Z")}


def forbidden_kernels(unit: Unit, lesson: Lesson) -> list[Finding]:
    """Thrust and CUB are headers, so their kernels are all that shows of them."""
    if "thrust" in lesson.libraries or not any(map(THRUST_KERNEL.match, unit.registers)):
        return []
    return [word("not-allowed", "library-kernel")]
