"""The command by which cmake/header_libraries.cmake gets what it does not find."""

from pathlib import Path

from cuda_katas.setup import conda

SETTINGS = {"fetch-headers": {"hidden": True}}


def fetch_headers(prefix: Path, packages: list[str]) -> None:
    """Install these packages of conda-forge, each as NAME=VERSION, in the folder PREFIX."""
    conda.fetch(prefix.absolute(), packages, headers_only=True)
