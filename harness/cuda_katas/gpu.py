"""Finding a GPU, by asking the CUDA driver: a working nvidia-smi does not prove that CUDA works."""

import ctypes
import functools
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

OLDEST_CAPABILITY, HOPPER_CAPABILITY = (7, 5), (9, 0)
QUERY = Path(__file__).with_name("gpu_query.py")
#: A driver takes some seconds to wake a machine's cards.
QUERY_SECONDS = 60.0


@dataclass(frozen=True)
class Card:
    name: str
    capability: tuple[int, int]
    driver_cuda_major: int

    @property
    def architecture(self) -> str:
        return "sm_{}{}".format(*self.capability)

    def target(self, nvcc: str, needs_hopper: bool = False) -> str:
        """For nvcc's -arch. A card that is newer than nvcc gets PTX, which its driver compiles."""
        if needs_hopper and self.capability == HOPPER_CAPABILITY:
            return f"{self.architecture}a"
        number = 10 * self.capability[0] + self.capability[1]
        newest = max((known for known in _architectures(nvcc) if known <= number), default=number)
        return self.architecture if newest == number else f"compute_{newest}"

    def obstacle(self, cuda_version: str, needs_hopper: bool = False) -> str | None:
        """Why code from this toolkit cannot run on the card, if it cannot."""
        if self.capability < OLDEST_CAPABILITY:
            return f"the {self.name} is older than the T4 (sm_75), the oldest card supported"
        if needs_hopper and self.capability != HOPPER_CAPABILITY:
            return (
                "this lesson's instructions need compute capability 9.0, as an H100 has, and the "
                "{} has {}.{}, so only the simulator can judge it".format(
                    self.name, *self.capability
                )
            )
        if self.driver_cuda_major < int(cuda_version.partition(".")[0]):
            return (
                f"the driver supports CUDA {self.driver_cuda_major} and the toolkit is "
                f"{cuda_version}: update the driver, or put an older nvcc on the PATH"
            )
        return None


@functools.cache
def _architectures(nvcc: str) -> list[int]:
    done = subprocess.run([nvcc, "--list-gpu-code"], capture_output=True, check=False)
    return [int(number) for number in re.findall(rb"sm_(\d+)", done.stdout)]


@functools.cache
def find_card() -> Card | None:
    """The first visible device. A driver that fails, crashes or hangs has none."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    query = subprocess.Popen(
        [sys.executable, "-I", "-S", QUERY],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    try:
        answer, _ = query.communicate(timeout=QUERY_SECONDS)
    except subprocess.TimeoutExpired:
        query.kill()  # And no wait: a process that is stuck in the driver may never end.
        return None
    if query.returncode != 0:
        return None
    name, major, minor, driver_cuda_major = json.loads(answer.splitlines()[-1])
    return Card(name, (major, minor), driver_cuda_major)
