"""nvcc's command line, as `kata nvcc` and `kata run` both read it."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from cuda_katas.errors import KataError
from cuda_katas.judging.target import HOPPER


class Role(Enum):
    """Which step an option is for."""

    INPUT = auto()
    PHASE = auto()  #: Says what to make.
    OUTPUT = auto()
    COMPILE = auto()
    ASSEMBLE = auto()  #: For ptxas.
    HOST = auto()  #: For the host compiler, when it compiles and when it links.
    LINK = auto()
    BY_PRODUCT = auto()  #: Asks for files or a log beside the object.
    REPLACED = auto()  #: Chooses the card, or how to optimise and debug. The simulator has its own.
    UNKNOWN = auto()


#: Each option is `short` or `short/long`, with `=` after it if it takes a value.
TABLE = {
    Role.PHASE: """c/compile dc/device-c dw/device-w dlink/device-link link lib run cuda cubin
        fatbin ptx optix-ir ltoir E/preprocess M/generate-dependencies
        MM/generate-nonsystem-dependencies V/version h/help dryrun clean/clean-targets
        code-ls/list-gpu-code arch-ls/list-gpu-arch run-args=""",
    Role.OUTPUT: "o/output-file= odir/output-directory=",
    Role.COMPILE: """I/include-path= isystem/system-include= include/pre-include= D/define-macro=
        U/undefine-macro= x= std= rdc/relocatable-device-code= default-stream= use_fast_math ftz=
        prec-div= prec-sqrt= fmad= extended-lambda expt-extended-lambda expt-relaxed-constexpr
        restrict w/disable-warnings Werror= Wreorder Wdefault-stream-launch Wmissing-launch-bounds
        Wext-lambda-captures-this Wno-deprecated-declarations diag-error= diag-suppress= diag-warn=
        err-no/display-error-number no-err-no/no-display-error-number brief-diag/brief-diagnostics=
        ftemplate-depth= ftemplate-backtrace-limit= noeh/no-exceptions Xcudafe= frandom-seed=
        nohdinitlist/no-host-device-initializer-list nohdmoveforward/no-host-device-move-forward
        static-global-template-stub= device-entity-has-hidden-visibility= keep-device-functions
        extra-device-vectorization""",
    Role.ASSEMBLE: "Xptxas/ptxas-options= maxrregcount= res-usage/resource-usage",
    Role.HOST: """Xcompiler/compiler-options= ccbin/compiler-bindir= allow-unsupported-compiler
        forward-unknown-to-host-compiler forward-unknown-to-host-linker forward-unknown-opts
        target-dir/target-directory= m64 pg/profile""",
    Role.LINK: """l/library= L/library-path= Xlinker/linker-options= shared cudart= cudadevrt=
        Xarchive/archive-options= arbin/archiver-binary= r/relocatable-link""",
    Role.BY_PRODUCT: """MD/generate-dependencies-with-compile MF/dependency-output=
        MMD/generate-nonsystem-dependencies-with-compile MT/dependency-target-name=
        MP/generate-dependency-targets v/verbose keep keep-dir= save-temps time=
        objtemp/objdir-as-tempdir""",
    Role.REPLACED: """arch/gpu-architecture= code/gpu-code= gencode/generate-code= O/optimize=
        g/debug G/device-debug lineinfo/generate-line-info dopt= Ofc/Ofast-compile= Xcicc= lto
        dlto/dlink-time-opt gen-opt-lto src-in-ptx/source-in-ptx t/threads= split-compile=
        split-compile-extended= jobserver Xfatbin= no-compress compress-mode= m/machine=
        Xnvlink/nvlink-options= nodlink/no-device-link ewp/extensible-whole-program
        opt-info/optimization-info= Wno-deprecated-gpu-targets""",
    Role.UNKNOWN: "optf/options-file=",
}
#: Their value may follow with no space or `=`.
JOINED = ("-I", "-D", "-U", "-l", "-L", "-O", "-t", "-o")
DEEPEST_OPTIONS_FILE = 16


@dataclass(frozen=True)
class Option:
    role: Role
    name: str  #: The short one, without its dash.
    value: str
    words: tuple[str, ...]  #: As it was written.

    @property
    def values(self) -> list[str]:
        return self.value.split(",")


def _spellings() -> Iterator[tuple[str, tuple[Role, str, bool]]]:
    for role, entries in TABLE.items():
        for entry in entries.split():
            short, _, long = entry.removesuffix("=").partition("/")
            for spelling in (f"-{short}", f"--{long or short}"):
                yield spelling, (role, short, entry.endswith("="))


SPELLINGS = dict(_spellings())


def read_option(word: str, rest: Iterator[str]) -> Option:
    """Takes its value from `rest`, if it has one there."""
    if not word.startswith("-") or word == "-":
        return Option(Role.INPUT, "", word, (word,))
    spelling, equals, value = word.partition("=")
    if spelling in SPELLINGS:
        role, name, takes_value = SPELLINGS[spelling]
        if equals or not takes_value:
            return Option(role, name, value, (word,))
        if (following := next(rest, None)) is None:
            raise KataError(f"{word} needs a value.")
        return Option(role, name, following, (word, following))
    if word.startswith(JOINED):
        role, name, _ = SPELLINGS[word[:2]]
        return Option(role, name, word[2:], (word,))
    return Option(Role.UNKNOWN, word, "", (word,))


def _read_options(arguments: Sequence[str], depth: int = 0) -> Iterator[Option]:
    rest = iter(arguments)
    for word in rest:
        option = read_option(word, rest)
        if option.name != "optf":
            yield option
            continue
        for name in option.values:
            if depth == DEEPEST_OPTIONS_FILE:
                raise KataError(f"the options file {name} includes itself.")
            try:
                words = shlex.split(Path(name).read_text("utf-8", "surrogateescape"))
            except ValueError as error:
                raise KataError(f"the options file {name} cannot be read: {error}.") from error
            yield from _read_options(words, depth + 1)


class CommandLine:
    def __init__(self, arguments: Sequence[str] = ()) -> None:
        self.options = list(_read_options(arguments))

    def of(self, *roles: Role) -> list[Option]:
        return [option for option in self.options if option.role in roles]

    def named(self, *names: str) -> list[Option]:
        return [option for option in self.options if option.name in names]

    def last(self, name: str) -> str | None:
        return next((option.value for option in reversed(self.named(name))), None)

    @property
    def is_relocatable(self) -> bool:
        return bool(self.named("dc")) or self.last("rdc") == "true"

    @property
    def asks_for_hopper(self) -> bool:
        """Only code that needs that very card names its own target, and no other."""
        cards = self.named("arch", "gencode")
        return bool(cards) and all(f"_{HOPPER}" in option.value for option in cards)

    @property
    def ptxas_flags(self) -> list[str]:
        """Those that bear on how many registers a kernel gets."""
        flags = [f"-maxrregcount={option.value}" for option in self.named("maxrregcount")]
        passed = (flag for option in self.named("Xptxas") for flag in option.values)
        return flags + [word for flag in passed for word in flag.split()]


def words_of(options: Sequence[Option]) -> list[str]:
    return [word for option in options for word in option.words]
