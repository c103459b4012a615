"""`kata grade --slurm`, on a real one-node Slurm where this machine can start one."""

import os
import shutil
import subprocess
import sys

import pytest

from cuda_katas.classroom import slurm
from cuda_katas.classroom.slurm import parse_options
from cuda_katas.classroom.task import Task
from cuda_katas.errors import KataError
from cuda_katas.evaluate import Options
from cuda_katas.lessons import find_lesson
from cuda_katas.paths import COURSE

PROGRAMS = ("slurmctld", "slurmd", "sbatch", "munged", "ip")


def test_options_go_to_both_kinds_of_job_unless_marked():
    cpu, gpu = parse_options(["gpu:partition=a100", "--partition=short", "mem-per-cpu=8G"])
    assert cpu == {"cpus-per-task": "1", "partition": "short", "mem-per-cpu": "8G"}
    assert gpu == {"cpus-per-task": "2", "gres": "gpu:1", "partition": "a100", "mem-per-cpu": "8G"}


@pytest.mark.parametrize(
    ("options", "for_cpu", "for_gpu"),
    [
        (["gpu:cpus-per-gpu=4"], {"cpus-per-task", "mem"}, {"cpus-per-gpu", "mem", "gres"}),
        (["cpus-per-gpu=4"], {"cpus-per-task", "mem"}, {"cpus-per-gpu", "mem", "gres"}),
        (
            ["cpus-per-task=2", "mem=9G", "gpu:cpus-per-gpu=4", "gpu:mem-per-gpu=9G", "gpu:gpus=1"],
            {"cpus-per-task", "mem"},
            {"cpus-per-gpu", "mem-per-gpu", "gpus"},
        ),
    ],
)
def test_no_job_gets_options_that_exclude_each_other(options, for_cpu, for_gpu):
    assert [*map(set, parse_options(options))] == [for_cpu, for_gpu]


@pytest.fixture
def far_cluster(write, monkeypatch, tmp_path):
    """Stands in for a Slurm whose job 7 is on the cluster `far`, and ends at the second look."""
    scripts = {
        "sbatch": "echo Submitted batch job 7 on cluster far",
        "srun": "",
        "squeue": '[ -z "$SQUEUE_STATES" ] && case "$*" in *--clusters=far*) '
        "if [ -e seen ]; then touch ended; else touch seen; echo 7; fi;; esac; true",
        "scancel": 'echo "$@" > cancelled',
    }
    for name, script in scripts.items():
        write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("SQUEUE_STATES", "running")
    monkeypatch.chdir(tmp_path)
    lesson = find_lesson("0")
    task = Task(lesson, lesson.solution, tmp_path / "a.json", 1, Options(), "none")
    cluster = slurm.Cluster(
        slurm.Node(True, []), tmp_path / "logs", *parse_options(["clusters=far"])
    )
    return lambda: list(cluster([task]))


def test_job_on_another_cluster_is_waited_for(far_cluster, tmp_path):
    with pytest.raises(KataError, match="ended early"):
        far_cluster()
    assert (tmp_path / "ended").exists()


def test_job_on_another_cluster_is_cancelled_there(far_cluster, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(slurm, "_ended", interrupt)
    with pytest.raises(KeyboardInterrupt):
        far_cluster()
    assert (tmp_path / "cancelled").read_text().split() == ["--clusters=far", "7"]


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
