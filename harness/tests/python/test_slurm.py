"""`kata grade --slurm`, on a real one-node Slurm where this machine can start one."""

import os
import shutil
import subprocess
import sys

import pytest

from cuda_katas.classroom.slurm import parse_options
from cuda_katas.errors import KataError
from cuda_katas.lessons import find_lesson
from cuda_katas.paths import COURSE

PROGRAMS = ("slurmctld", "slurmd", "sbatch", "munged", "ip")


def test_options_go_to_both_kinds_of_job_unless_marked():
    cpu, gpu = parse_options(["gpu:partition=a100", "--partition=short", "mem-per-cpu=8G"])
    assert cpu == {"cpus-per-task": "1", "partition": "short", "mem-per-cpu": "8G"}
    assert gpu == {"cpus-per-task": "2", "gres": "gpu:1", "partition": "a100", "mem-per-cpu": "8G"}


@pytest.mark.parametrize("option", ["short", "=x", "partition=", "partition=a\nid"])
def test_malformed_option_is_refused(option):
    with pytest.raises(KataError, match="NAME=VALUE"):
        parse_options([option])


@pytest.mark.skipif(not all(map(shutil.which, PROGRAMS)), reason="Slurm is not installed")
@pytest.mark.skipif(os.geteuid() != 0, reason="starting Slurm needs root")
def test_class_is_graded_on_a_real_slurm(tmp_path, write):
    if subprocess.run(["unshare", "--net", "--pid", "--fork", "true"]).returncode:
        pytest.skip("this machine allows no namespaces")
    lesson = find_lesson("0")
    write(f"class/ada/{lesson.name}/exercise.cu", lesson.solution.read_bytes())
    write(f"class/bo/{lesson.name}/exercise.cu", "#error unfinished\n")
    grade = '"$0" "$1" grade class --lessons 0 --out "the grades" --slurm'
    script = f"{grade} --sbatch partition=none; {grade} --sbatch partition=main --junit class.xml"
    done = subprocess.run(
        [
            *(COURSE / "harness" / "tests" / "slurm" / "with-one-node", "sh", "-c", script),
            *(sys.executable, COURSE / "kata"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stderr
    assert "Slurm refused the jobs" in done.stderr
    assert "invalid partition" in done.stderr.lower()
    full = f"{sum(lesson.points.values()):g}"
    rows = (tmp_path / "the grades" / "grades.csv").read_text().splitlines()
    assert rows[1:] == [f"ada,{full},{full},graded", "bo,0,0,graded"]
    assert list((tmp_path / "the grades" / "results" / ".slurm").glob("*_result.pkl"))
    assert '<testsuites tests="2" failures="1" errors="0"' in (tmp_path / "class.xml").read_text()
