"""The commands work in a locale that knows only ASCII."""

import pytest

from cuda_katas.lessons import find_lesson

LESSON = find_lesson("1")
ANSWER = "// Größe × 2\n".encode() + LESSON.solution.read_bytes()


@pytest.fixture(autouse=True, params=["locale", "output"])
def only_ascii(request, monkeypatch):
    """Unless told not to, Python would itself take the C locale for UTF-8."""
    settings = {
        "locale": {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        "output": {"PYTHONIOENCODING": "ascii"},
    }
    for name, value in settings[request.param].items():
        monkeypatch.setenv(name, value)


def test_check(kata, write):
    done = kata("check", "1", "--backend", "sim", "--file", write("Zoë/Lösung.cu", ANSWER))
    assert done.status == 0, done.stderr
    assert done.result["source"].endswith("Zoë/Lösung.cu")


def test_grade(kata, write, tmp_path):
    write(f"class/प्रिया/{LESSON.name}/exercise.cu", ANSWER)
    done = kata("grade", "class", "--lessons", "1", "--out", "out", "--no-speed", judged=False)
    assert done.status == 0, done.stderr
    assert "प्रिया" in (tmp_path / "out" / "grades.csv").read_text("utf-8")
