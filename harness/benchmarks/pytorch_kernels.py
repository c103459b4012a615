"""Times lessons 24 to 27 beside PyTorch's kernels for the same work, in one run on one GPU.

Usage: python3 harness/benchmarks/pytorch_kernels.py

It needs PyTorch with Triton, whose timer takes the median from a cold L2, as `kata bench` does.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from torch.nn import functional
from triton.testing import do_bench

KATA = Path(__file__).resolve().parents[2] / "kata"
LESSONS = (24, 25, 26, 27)


def rivals() -> dict[str, Callable[[], object]]:
    """By the name of our benchmark."""
    random = partial(torch.randn, device="cuda")
    x, scores, vector = random(32_768, 4096), random(2048, 50_257), random(4096)
    q, k, v = random(3, 1, 64, 4096, 64)
    codes = torch.randint(256, (28_672, 8192 // 2), dtype=torch.uint8, device="cuda")
    packed = torch._convert_weight_to_int4pack(codes, 8)
    row, scales = random(1, 8192).bfloat16(), random(8192 // 128, 28_672, 2).bfloat16()
    softmax, layer_norm = torch.compile(torch.softmax), torch.compile(functional.layer_norm)
    return {
        "softmax": lambda: softmax(x, -1),
        "softmax-vocabulary": lambda: torch.softmax(scores, -1),
        "layer-norm": lambda: layer_norm(x, vector.shape, vector, vector),
        "attention": lambda: functional.scaled_dot_product_attention(q, k, v, is_causal=True),
        "int4-matvec": lambda: torch._weight_int4pack_mm(row, packed, 128, scales),
    }


def ours(lesson: int) -> dict[str, float]:
    with tempfile.NamedTemporaryFile() as file:
        command = [sys.executable, str(KATA), "bench", str(lesson), "--json", file.name]
        subprocess.run(command, stdout=sys.stderr, check=True)
        return {
            it["name"]: it["ms"] for it in json.loads(Path(file.name).read_text())["benchmarks"]
        }


def main() -> None:
    times = {name: ms for lesson in LESSONS for name, ms in ours(lesson).items()}
    card = torch.cuda.get_device_name()
    print(f"| Milliseconds on the {card} | Ours | PyTorch {torch.__version__} |")
    print("|---|--:|--:|")
    for name, call in rivals().items():
        print(f"| `{name}` | {times[name]:.4f} | {do_bench(call, return_mode='median'):.4f} |")


if __name__ == "__main__":
    main()
