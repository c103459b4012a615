"""What neither PyPI nor conda-forge has comes from the distribution: unpacked, without root."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from cuda_katas.errors import KataError
from cuda_katas.files import locked
from cuda_katas.paths import private_folder


def unpacked(package: str, *others: str) -> Path:
    """A folder that is laid out as `/` is, with these and whatever they need that is missing."""
    root = private_folder() / "tools" / package
    with locked(root.with_suffix(".lock"), f"fetching {package}"):
        if root.exists():
            return root
        if not shutil.which("apt-get"):
            raise KataError(f"{package} is missing. Install your system's package of that name.")
        print(f"Fetching {package} with apt into {root}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
            try:
                _unpack([package, *others], Path(scratch)).rename(root)
            except subprocess.CalledProcessError as error:
                raise KataError(f"could not fetch {package}. The cause is shown above.") from error
    return root


def _unpack(packages: list[str], scratch: Path) -> Path:
    def run(*command: str | Path) -> None:
        subprocess.run(command, stdin=subprocess.DEVNULL, stdout=2, check=True)

    for folder in ("lists/partial", "archives/partial", "root"):
        (scratch / folder).mkdir(parents=True)
    settings = [f"Dir::State::Lists={scratch}/lists", f"Dir::Cache={scratch}"]
    settings += ["Debug::NoLocking=1", "APT::Sandbox::User=root"]
    apt = ["apt-get", "-qq", *(f"--option={setting}" for setting in settings)]
    run(*apt, "update")
    run(*apt, "install", "--download-only", "--reinstall", "--no-install-recommends", *packages)
    for archive in (scratch / "archives").glob("*.deb"):
        run("dpkg-deb", "--extract", archive, scratch / "root")
    return scratch / "root"
