# Debian 12 has GCC 12 and Python 3.11. `./kata` fetches the CUDA compiler by itself.
FROM debian:12-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates cmake g++ git ninja-build python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --shell /bin/bash student

# The build stays out of the shared folder, which is slow on macOS and Windows.
ENV KATA_HOME=/home/student/.cache/cuda-katas LANG=C.UTF-8
