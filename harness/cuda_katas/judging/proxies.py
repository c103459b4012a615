"""The two ends of each call from a lesson's check to its answer, as C++.

The compiler works out how each argument travels: see harness/judge/proxy.hpp.
"""

import re
from collections.abc import Sequence

from cuda_katas.judging import symbols


def judge_side(functions: Sequence[str]) -> str:
    """Defines each of these symbols as a call into the runner."""
    lines = ['#include "exercise.hpp"', '#include "judge/proxy.hpp"']
    for number, symbol in enumerate(functions):
        proxy = f"kata::judge::Proxy<{number}, decltype({_pointer_to(symbol)})>"
        lines += [
            f'extern "C" auto kata_resolve_{number}() {{ return &{proxy}::call; }}',
            f'void kata_proxy_{number}() asm("{symbol}")',
            f'    __attribute__((ifunc("kata_resolve_{number}")));',
        ]
    return "\n".join(lines)


def runner_side(functions: Sequence[str]) -> str:
    """The runner starts at `__wrap_main`, so an answer may have a `main` of its own."""
    entries = "".join(f"kata::runner::entry<{_pointer_to(symbol)}>, " for symbol in functions)
    return (
        '#include "exercise.hpp"\n#include "runner/entry.hpp"\n'
        f"static const kata::runner::Entry kata_entries[] = {{{entries}nullptr}};\n"
        'extern "C" int __wrap_main() { kata::runner::serve(kata_entries); }\n'
    )


def _pointer_to(symbol: str) -> str:
    signature = re.sub(r"\[abi:\w+\]", "", symbols.demangle(symbol))
    if not signature.endswith(")"):
        return f"&{signature}"  # It has C linkage, and so no overloads.
    opening = _last_outside_brackets(signature[:-1], "(")
    head, parameters = signature[:opening], signature[opening + 1 : -1]
    name = head[_last_outside_brackets(head, " ") + 1 :]  # A template's result comes first.
    return f"kata::wire::overload<{parameters}>(&{name})"


def _last_outside_brackets(text: str, wanted: str) -> int:
    depth = 0
    for index in reversed(range(len(text))):
        if depth == 0 and text[index] == wanted:
            return index
        depth += (text[index] in ")>") - (text[index] in "(<")
    return -1
