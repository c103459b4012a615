"""Your layer norm as a PyTorch operator, with its gradient. It needs a GPU, nvcc and PyTorch.

`python torch_operator.py [FILE]` builds exercise.cu, or FILE, and compares it with PyTorch's own.
"""

import ctypes
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

HERE = Path(__file__).resolve().parent
# C++ decorates the names of functions, but not those of variables.
ADDRESSES = (
    "auto forward_address = layer_norm_forward; auto backward_address = layer_norm_backward;"
)


def build(answer: Path) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "operator.cu").write_text(f"{answer.read_text('utf-8')}\n{ADDRESSES}", "utf-8")
        nvcc = ["nvcc", "-std=c++17", "-arch=native", "-shared", "-Xcompiler=-fPIC", f"-I{HERE}"]
        subprocess.run([*nvcc, "operator.cu", "-o", "operator.so"], cwd=folder, check=True)
        return ctypes.CDLL(f"{folder}/operator.so")


def register(library: ctypes.CDLL) -> None:
    """Defines torch.ops.katas.layer_norm(x, weight, bias), which returns y, mean and rstd."""

    def call(name: str, x: Tensor, *arrays: Tensor) -> None:
        if x.dim() != 2 or any(it.dtype != torch.float32 or not it.is_cuda for it in arrays):
            raise ValueError("the kernels take a matrix and vectors of float32, on the GPU")
        dense = [it.contiguous() for it in arrays]
        kind = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * len(dense), ctypes.c_int, ctypes.c_int)
        function = kind(ctypes.c_void_p.in_dll(library, name).value)
        # Your launches go to the default stream. So do PyTorch's, unless it is told otherwise.
        function(*[it.data_ptr() for it in dense], *x.shape)

    @torch.library.custom_op("katas::layer_norm", mutates_args=())
    def layer_norm(x: Tensor, weight: Tensor, bias: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        y, mean, rstd = x.new_empty(x.shape), x.new_empty(len(x)), x.new_empty(len(x))
        call("forward_address", x, x, weight, bias, y, mean, rstd)
        return y, mean, rstd

    def remember(ctx: Any, inputs: tuple[Tensor, ...], output: tuple[Tensor, ...]) -> None:
        ctx.save_for_backward(*inputs[:2], *output[1:])

    def gradients(ctx: Any, dy: Tensor, *_: Tensor) -> tuple[Tensor, ...]:
        x, weight, mean, rstd = ctx.saved_tensors
        dx, dweight, dbias = (x.new_empty(it.shape) for it in (x, weight, weight))
        call("backward_address", x, dy, x, weight, mean, rstd, dx, dweight, dbias)
        return dx, dweight, dbias

    layer_norm.register_autograd(gradients, setup_context=remember)


def main() -> None:
    register(build(Path(sys.argv[1]) if sys.argv[1:] else HERE / "exercise.cu"))
    torch.manual_seed(0)
    shapes = [(40, 768), (768,), (768,)]
    x, weight, bias = inputs = [torch.randn(it, device="cuda", requires_grad=True) for it in shapes]
    dy = torch.randn_like(x)
    yours = torch.ops.katas.layer_norm(x, weight, bias)[0]
    theirs = torch.nn.functional.layer_norm(x, weight.shape, weight, bias)
    torch.testing.assert_close(*[(y, *torch.autograd.grad(y, inputs, dy)) for y in (yours, theirs)])
    print("y, dx, dweight and dbias agree with PyTorch's.")


if __name__ == "__main__":
    main()
