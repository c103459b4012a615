"""Telling a compile that failed for the machine's fault from one that failed for the file's."""

import re
import secrets
from dataclasses import replace

from cuda_katas.judging.compiler import Compiler, Rejected
from cuda_katas.result import Finding
from cuda_katas.setup import choice
from cuda_katas.setup.tools import SMALL_KERNEL
from cuda_katas.wording import word

#: A compiler blames these on whichever line it had reached.
EXHAUSTED = re.compile(
    r"(?!#|static assertion).*: "
    r"(No space left on device|Disk quota exceeded|Cannot allocate memory|Input/output error)"
    r"|out of memory"
)
#: The student's files have relative names.
FATAL_IN_LIBRARY = re.compile(r"^/.*:\d+: fatal error: ", re.MULTILINE)
LIBRARY_HEADER = re.compile(rb"^[ \t]*#[ \t]*include[ \t]*(<(?!bits/)[\w./+-]+>)", re.MULTILINE)


def reconsider(errors: list[Finding], rejected: Rejected, compiler: Compiler) -> list[Finding]:
    """The errors as they are, unless the machine is at fault.

    An error inside a library's header may come of the file's own macros. So a small kernel that is
    known to be right is compiled with the same headers, and that settles it.
    """
    for error in errors:
        if error.kind == "compile-error" and EXHAUSTED.fullmatch(error.message):
            return [word("internal", "exhausted", text=error.message)]
    first = errors[0]
    in_library = not first.locations or FATAL_IN_LIBRARY.search(rejected.run.output)
    if (first.kind, first.variant) != ("compile-error", "nvcc") or not in_library:
        return errors
    includes = b"".join(
        b"#if __has_include(%b)\n#include %b\n#endif\n" % (header, header)
        for header in LIBRARY_HEADER.findall(rejected.source.content)
    )
    control = replace(
        rejected.source,
        content=includes + SMALL_KERNEL.read_bytes(),
        quote_folders=(),
        includes=(),
        defines=(f"KATA_PROOF_{secrets.token_hex(8)}",),  # Keeps the cache from answering.
        is_cuda=True,
    )
    outcome = replace(compiler, extra_flags=(), ptxas_flags=()).compile(control)
    # A file cannot pass its own error off as the machine's by including something that fails too.
    if isinstance(outcome, Rejected) and first.message in outcome.run.output:
        choice.forget()
        return [word("internal", "toolchain", text=first.message, nvcc=compiler.toolchain.nvcc)]
    return errors
