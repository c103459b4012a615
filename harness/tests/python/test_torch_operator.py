"""Lesson 25's example of a PyTorch operator."""

import importlib.util
import subprocess
import sys

import pytest

from cuda_katas import gpu
from cuda_katas.lessons import find_lesson


@pytest.mark.skipif(gpu.find_card() is None, reason="no GPU")
@pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="no PyTorch")
def test_the_solution_and_its_gradients_agree_with_pytorch():
    lesson = find_lesson("25")
    command = [sys.executable, lesson.folder / "torch_operator.py", lesson.solution]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "agree with PyTorch's" in done.stdout, done.stderr
