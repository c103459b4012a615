"""How long GPT-2 takes for a token on the simulator, with every check on, and in how much memory.

Usage: python3 harness/benchmarks/generate_speed.py

It runs lesson 28's solution on two cores, and exits with 1 if a bar is missed.
"""

import os
import re
import resource
import subprocess
import sys
from pathlib import Path

KATA = Path(__file__).resolve().parents[2] / "kata"
BAR_SECONDS, GOAL_SECONDS, BAR_MIB = 10, 2, 2048


def main() -> int:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    arguments = ["generate", "Once upon a", "--tokens", "4", "--solution", "--backend", "sim"]
    done = subprocess.run([sys.executable, KATA, *arguments], stderr=subprocess.PIPE, text=True)
    if not (speed := re.search(r"(\S+) s a token", done.stderr)):
        sys.exit(done.stderr)
    seconds = float(speed[1])
    mib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"{seconds} s for the median token (bar {BAR_SECONDS}, goal {GOAL_SECONDS})")
    print(f"{mib:,.0f} MiB in the largest process (bar {BAR_MIB:,})")
    return int(seconds > BAR_SECONDS or mib > BAR_MIB)


if __name__ == "__main__":
    sys.exit(main())
