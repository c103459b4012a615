"""What an answer may not use, judged from its symbols.

The check catches a library call as it happens, but only at the sizes that it runs.
"""

import re

from cuda_katas.judging import symbols
from cuda_katas.judging.compiler import Unit
from cuda_katas.judging.source import OwnFiles
from cuda_katas.lessons import Lesson
from cuda_katas.result import Finding
from cuda_katas.wording import MAX_LOCATIONS, word

LIBRARY = re.compile(r"cublas|cudnn|cufft|cusolver|cusparse|cutensor|nccl|npp(?=[is])|nvrtc")
#: Calls that do no work, and so are the last to be pointed at.
HOUSEKEEPING = re.compile(r"Create|Destroy|[GS]et[A-Z]")
#: CUB's headers instantiate EmptyKernel by themselves.
THRUST_KERNEL = re.compile(r"_ZN(3cub|6thrust)(?!.*EmptyKernel)")


def forbidden_symbols(unit: Unit, lesson: Lesson, files: OwnFiles) -> list[Finding]:
    def is_forbidden(symbol: str) -> bool:
        library = LIBRARY.match(symbol)
        return library is not None and library[0] not in lesson.libraries

    found = sorted(filter(is_forbidden, symbols.undefined([unit.object])))
    if not found:
        return []
    found.sort(key=lambda symbol: bool(HOUSEKEEPING.search(symbol)))
    uses = symbols.uses(unit.object)
    places = dict.fromkeys(filter(None, (files.locate(*uses[symbol], "call") for symbol in found)))
    name = symbols.demangle(found[0]).removesuffix("_v2")
    return [word("not-allowed", "symbol", list(places)[:MAX_LOCATIONS], name=name)]


def forbidden_kernels(unit: Unit, lesson: Lesson) -> list[Finding]:
    """Thrust and CUB are headers, so their kernels are all that shows of them."""
    if "thrust" in lesson.libraries or not any(map(THRUST_KERNEL.match, unit.registers)):
        return []
    return [word("not-allowed", "library-kernel")]
