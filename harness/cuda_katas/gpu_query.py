"""A program that prints what the CUDA driver says of the first visible device, as JSON.

It stands apart because a broken driver can crash or hang the process that calls it.
"""

import ctypes
import json
import sys

#: CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR.
CAPABILITY_ATTRIBUTES = (75, 76)


def main() -> None:
    driver = ctypes.CDLL("libcuda.so.1")
    device, version, major, minor = (ctypes.c_int() for _ in range(4))
    if driver.cuInit(0) != 0 or driver.cuDeviceGet(ctypes.byref(device), 0) != 0:
        sys.exit(1)
    name = ctypes.create_string_buffer(256)
    driver.cuDeviceGetName(name, len(name), device)
    driver.cuDriverGetVersion(ctypes.byref(version))
    for value, attribute in zip((major, minor), CAPABILITY_ATTRIBUTES, strict=True):
        driver.cuDeviceGetAttribute(ctypes.byref(value), attribute, device)
    text = name.value.decode(errors="replace")
    print(json.dumps([text, major.value, minor.value, version.value // 1000]))


if __name__ == "__main__":
    main()
