"""What has no wheel from its makers comes from conda-forge, by a client that has: py-rattler."""

import asyncio
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from cuda_katas.errors import KataError
from cuda_katas.files import locked
from cuda_katas.paths import private_folder
from cuda_katas.setup import packages

CHANNELS = ["conda-forge"]


def program(name: str, *specs: str) -> Path:
    """From these packages, which are fetched into the private folder the first time."""
    prefix = private_folder() / "tools" / name
    fetch(prefix, specs)
    return prefix / "bin" / name


def fetch(prefix: Path, specs: Sequence[str], headers_only: bool = False) -> None:
    """Each spec is as in "doxygen=1.9.7". What is there already is not fetched again."""
    record, wanted = prefix / "fetched", " ".join(specs)
    with locked(prefix.with_name(f"{prefix.name}.lock"), f"fetching {wanted}"):
        if record.exists() and record.read_text() == wanted:
            return
        packages.make_importable("conda")
        print(f"Fetching {wanted} from conda-forge into {prefix}", file=sys.stderr)
        try:
            with tempfile.TemporaryDirectory(dir=prefix.parent) as cache:
                asyncio.run(_install(prefix, specs, headers_only, Path(cache)))
        except Exception as error:  # The client's errors have no common base.
            raise KataError(f"could not fetch {wanted} from conda-forge: {error}") from error
        record.write_text(wanted)


async def _install(prefix: Path, specs: Sequence[str], headers_only: bool, cache: Path) -> None:
    import rattler

    gateway = rattler.Gateway(cache_dir=cache)
    if headers_only:  # They are the same for every processor, and need nothing else.
        found = await gateway.query(CHANNELS, ["linux-64"], specs, recursive=False)
        records = list({it.name.normalized: it for part in found for it in part}.values())
    else:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(CHANNELS, specs, gateway, virtual_packages=machine)
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)
