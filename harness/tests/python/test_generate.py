"""`kata generate`. These install its packages, and the first downloads GPT-2."""

import json
import os

import pytest

from cuda_katas.commands.generate import DEFAULT_MODEL, LESSON
from cuda_katas.errors import KataError
from cuda_katas.lessons import find_lesson
from cuda_katas.setup import packages

pytestmark = pytest.mark.slow

#: From transformers 5.17. The text is its greedy one in float32. The logits are those of each next
#: token, from the same library in float64, with the weights rounded to bfloat16.
PROMPT, TEXT = "Once upon a", "Once upon a time, the world"
LOGITS = [-35.734513, -74.105400, -96.812540, -50.647179, -87.689321, -76.128440]
#: A logit's terms come to at most 133 in size. Each of the 86 sums on the way to it may cost what
#: the checks allow a sum of 3,072 terms, and they add up as a random walk.
LOGIT_LIMIT = 2**-24 * (32 + 3 * 3072**0.5) * 133 * 86**0.5

TINY = {"model_type": "gpt2", "n_layer": 1, "n_head": 1, "n_embd": 64, "n_positions": 8}
WORDS = ["a", "b", "\x1b[2J", "end"]


@pytest.fixture(autouse=True, scope="module")
def installed():
    packages.make_importable("generate")


@pytest.fixture
def tiny(tmp_path, write):
    """A model whose layer adds nothing, and in which position i calls for word i + 1."""
    import numpy as np
    from safetensors.numpy import save_file

    from cuda_katas.generation.model import LAYER

    write("tiny/config.json", json.dumps(TINY | {"vocab_size": 4, "eos_token_id": 3}))
    words = {"type": "WordLevel", "vocab": {it: i for i, it in enumerate(WORDS)}, "unk_token": "a"}
    tokenizer = {"version": "1.0", "model": words, "pre_tokenizer": {"type": "WhitespaceSplit"}}
    write("tiny/tokenizer.json", json.dumps(tokenizer | {"added_tokens": []}))
    tensors = {"wte.weight": np.eye(4, 64), "wpe.weight": 9 * np.eye(8, 64, 1)}
    tensors |= {"ln_f.weight": np.ones(64), "ln_f.bias": np.zeros(64)}
    for name, sides in LAYER.items():
        tensors[f"h.0.{name}.weight"] = np.zeros([64 * side for side in sides])
        tensors[f"h.0.{name}.bias"] = np.zeros(64 * sides[-1])
    stored = {f"transformer.{name}": it.astype("float32") for name, it in tensors.items()}
    save_file(stored, tmp_path / "tiny/model.safetensors")
    return tmp_path / "tiny"


def test_real_weights_give_the_tokens_and_logits_of_transformers(capsys):
    from cuda_katas.generation.model import Model
    from cuda_katas.generation.running import run_steps
    from cuda_katas.generation.story import Story

    lesson, model = find_lesson(LESSON), Model.open(DEFAULT_MODEL)
    story = Story(model, model.encode(PROMPT, 4))
    result = run_steps(lesson, lesson.solution, None, model, story.prompt, 4, story.hear)
    assert result.passed
    assert result.findings == []
    assert capsys.readouterr().out == TEXT
    assert [step.logit for step in story.steps] == pytest.approx(LOGITS, abs=LOGIT_LIMIT)


def test_stdout_is_only_harmless_text_up_to_its_end(kata, tiny, write):
    step = "  const int width = model.width;\n"
    solution = find_lesson(LESSON).solution.read_text()
    chatty = solution.replace(step, step + 'puts("hi");')
    answer = write("mine.cu", f"#include <cstdio>\n{chatty}")
    done = kata("generate", "a", "--tokens", "6", "--model", tiny, "--file", answer, judged=False)
    assert done.status == 0, done.stderr
    assert done.stdout.split() == ["a", "b", "\N{REPLACEMENT CHARACTER}[2J"]
    assert done.stderr.count("hi\n") == 3


def test_a_wrong_step_gets_the_checks_finding_and_no_download(kata):
    stub = find_lesson(LESSON).stub
    done = kata("generate", "a", "--file", stub, "--model", "unused", judged=False)
    assert (done.status, done.stdout) == (1, "")
    assert "[wrong-result]" in done.stderr


def test_no_network(kata, tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    done = kata("generate", "a", "--solution", judged=False, env=offline)
    assert (done.status, done.stdout) == (2, "")
    assert "cannot be reached" in done.stderr


def cut(name):
    return lambda folder: (folder / name).write_bytes((folder / name).read_bytes()[:-9])


def configure(**settings):
    config = json.dumps(TINY | {"vocab_size": 4} | settings)
    return lambda folder: (folder / "config.json").write_text(config)


@pytest.mark.parametrize(
    ("spoil", "prompt", "complaint"),
    [
        (cut("config.json"), "a", "config.json is damaged"),
        (cut("tokenizer.json"), "a", "tokenizer.json is damaged"),
        (cut("model.safetensors"), "a", "model.safetensors is damaged"),
        (lambda folder: (folder / "model.safetensors").unlink(), "a", "has no model.safetensors"),
        (configure(n_layer=2), "a", "h.1.ln_1.weight"),
        (configure(vocab_size=5), "a", r"wte.weight is \(4, 64\)"),
        (configure(model_type="bert"), "a", "architecture 'bert'"),
        (configure(activation_function="relu"), "a", "activation_function = relu"),
        (configure(), "a b a b a b a", "7 tokens, and with 2 more .* context of 8"),
        (configure(), "", "some text"),
    ],
)
def test_bad_input_is_named(tiny, tmp_path, spoil, prompt, complaint):
    from cuda_katas.generation.model import Model

    def load():
        model = Model.open(str(tiny))
        model.encode(prompt, 2)
        with (tmp_path / "weights").open("wb") as file:
            model.write_weights(file)

    spoil(tiny)
    with pytest.raises(KataError, match=complaint):
        load()
