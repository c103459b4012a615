"""Finding a GPU, by asking the CUDA driver: a working nvidia-smi does not prove that CUDA works."""

import ctypes
import functools
from dataclasses import dataclass

OLDEST_CAPABILITY = (7, 5)
#: CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR.
CAPABILITY_ATTRIBUTES = (75, 76)


@dataclass(frozen=True)
class Card:
    name: str
    capability: tuple[int, int]
    driver_cuda_major: int

    @property
    def architecture(self) -> str:
        return "sm_{}{}".format(*self.capability)

    def obstacle(self, cuda_version: str) -> str | None:
        """Why code from this toolkit cannot run on the card, if it cannot."""
        if self.capability < OLDEST_CAPABILITY:
            return f"the {self.name} is older than the T4 (sm_75), the oldest card supported"
        if self.driver_cuda_major < int(cuda_version.partition(".")[0]):
            return (
                f"the driver supports CUDA {self.driver_cuda_major} and the toolkit is "
                f"{cuda_version}: update the driver, or put an older nvcc on the PATH"
            )
        return None


@functools.cache
def find_card() -> Card | None:
    """The first visible device."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    device, version, major, minor = (ctypes.c_int() for _ in range(4))
    if driver.cuInit(0) != 0 or driver.cuDeviceGet(ctypes.byref(device), 0) != 0:
        return None
    name = ctypes.create_string_buffer(256)
    driver.cuDeviceGetName(name, len(name), device)
    driver.cuDriverGetVersion(ctypes.byref(version))
    for value, attribute in zip((major, minor), CAPABILITY_ATTRIBUTES, strict=True):
        driver.cuDeviceGetAttribute(ctypes.byref(value), attribute, device)
    return Card(name.value.decode(), (major.value, minor.value), version.value // 1000)
