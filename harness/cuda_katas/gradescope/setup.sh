#!/usr/bin/env bash
# Gradescope runs this once, as root and with a network, to build the autograder's image.
set -euo pipefail
umask 022

# Ubuntu 22.04 has GCC 11 and Python 3.10 by default, and the versions that kata needs as packages.
export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
python=python3.11
apt-get install --simulate "$python-venv" >/dev/null || python=python3 # A newer Ubuntu.
apt-get install -y -qq --no-install-recommends \
  bubblewrap ca-certificates g++-12 "$python" "$python-venv"

# What an answer may read lies in /opt/kata. The checks and the seed stay in /autograder.
mkdir -p /opt/kata
cat >/opt/kata/run <<END
#!/usr/bin/env bash
export CXX=g++-12 KATA_HOME=/opt/kata KATA_BUILD_DIR=/opt/kata/build
exec /usr/bin/$python /autograder/source/course/kata autograde /autograder "\$@"
END
chmod +x /opt/kata/run

# This fetches the CUDA toolkit from NVIDIA's wheels and builds the harness.
CMAKE_BUILD_PARALLEL_LEVEL=2 PIP_NO_CACHE_DIR=1 /opt/kata/run --prepare
