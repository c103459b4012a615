"""An Executor that spreads the tasks over a Slurm cluster, as one job array."""

import math
import os
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cuda_katas.classroom.task import Task, judge
from cuda_katas.errors import KataError
from cuda_katas.judging.leftovers import if_killed
from cuda_katas.paths import PACKAGE
from cuda_katas.sandbox import choose
from cuda_katas.setup import packages

#: Enough answers to be worth a job's start, and no more jobs than Slurm allows an array by default.
BATCH_SIZE, MOST_JOBS = 20, 1000
MINUTES_FOR_EACH_ANSWER, JOBS_AT_ONCE = 3, 64
CPU_NEEDS = {"cpus-per-task": "1", "mem": "6G"}
GPU_NEEDS = {"cpus-per-task": "2", "mem": "20G", "gres": "gpu:1"}
#: Of each of these sets, a job can have only one option.
RIVALS = (
    {"mem", "mem-per-cpu", "mem-per-gpu"},
    {"cpus-per-task", "cpus-per-gpu"},
    {"gres", "gpus", "gpus-per-node", "gpus-per-socket", "gpus-per-task"},
)
LONGEST_PAUSE_SECONDS = 15


def parse_options(options: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """From texts such as "partition=short" and "gpu:partition=a100": for CPU jobs, and GPU jobs."""
    general, for_gpu = dict[str, str](), dict[str, str]()
    for option in options:
        if not (match := re.fullmatch(r"(gpu:)?(?:--)?([a-z][a-z-]+)=(.+)", option)):
            raise KataError(f"--sbatch takes NAME=VALUE, as in partition=short, not {option!r}.")
        (for_gpu if match[1] else general)[match[2]] = match[3]
    for_cpu = general
    if RIVALS[2].isdisjoint(general):  # These jobs have no GPU to count by.
        for_cpu = {name: it for name, it in general.items() if not name.endswith("-per-gpu")}
    return _overlaid(CPU_NEEDS, for_cpu), _overlaid(_overlaid(GPU_NEEDS, general), for_gpu)


def _overlaid(below: Mapping[str, str], above: Mapping[str, str]) -> dict[str, str]:
    replaced = {name for rivals in RIVALS if not rivals.isdisjoint(above) for name in rivals}
    return {name: value for name, value in below.items() if name not in replaced} | dict(above)


@dataclass(frozen=True)
class Node:
    """What runs in each job."""

    no_sandbox: bool
    hidden: Sequence[Path]

    def __call__(self, tasks: Sequence[Task]) -> None:
        # What works on the login node may not work here.
        sandbox, isolation = choose(self.no_sandbox, self.hidden)
        for task in tasks:
            options = replace(task.options, sandbox=sandbox)
            judge(replace(task, options=options, isolation=isolation))


@dataclass(frozen=True)
class Cluster:
    node: Node
    logs: Path
    cpu_options: Mapping[str, str]
    gpu_options: Mapping[str, str]
    jobs_at_once: int | None = None

    def __post_init__(self) -> None:
        if not shutil.which("sbatch"):
            raise KataError("--slurm needs `sbatch`. Run this on the cluster's login node.")
        packages.make_importable("slurm")

    def __call__(self, tasks: Sequence[Task]) -> Iterator[Task]:
        import submitit  # Only an instructor with a cluster has it.
        from submitit.core.utils import FailedJobError, UncompletedJobError

        size = max(BATCH_SIZE, math.ceil(len(tasks) / MOST_JOBS))
        batches = [tasks[start : start + size] for start in range(0, len(tasks), size)]
        options = self.gpu_options if tasks[0].needs_gpu else self.cpu_options
        python_path = f"{PACKAGE.parent}:{Path(submitit.__file__).parents[1]}"
        executor = submitit.SlurmExecutor(self.logs)
        executor.update_parameters(
            job_name="kata-grade",
            time=5 + MINUTES_FOR_EACH_ANSWER * len(batches[0]),
            array_parallelism=self.jobs_at_once or JOBS_AT_ONCE,
            additional_parameters={name.replace("-", "_"): it for name, it in options.items()},
            setup=[f"export PYTHONPATH={shlex.quote(python_path)}"],
            stderr_to_stdout=True,
            use_srun=False,
        )
        try:
            jobs = executor.map_array(self.node, batches)
        except (FailedJobError, UncompletedJobError) as error:
            raise KataError(f"Slurm refused the jobs: {error}") from error

        waiting = {job.job_id: (job, batch) for job, batch in zip(jobs, batches, strict=True)}
        failures, pause = [], 0.5
        where = _cluster_option(options)
        cancel = [*_unfiltered(), "scancel", *where]
        try:
            with if_killed('exec "$@"', *cancel, *waiting):
                while waiting:
                    time.sleep(pause := min(1.5 * pause, LONGEST_PAUSE_SECONDS))
                    for name in sorted(_ended(set(waiting), where)):
                        job, batch = waiting.pop(name)
                        judged = [task for task in batch if task.stored()]
                        failures += [job.paths.stdout] * (len(judged) < len(batch))
                        yield from judged
        finally:
            if waiting:
                subprocess.run([*cancel, *waiting], check=False)
        if failures:
            raise KataError(
                f"{len(failures)} of {len(jobs)} Slurm jobs ended early: see {failures[0]}. "
                "What they judged is kept, and the same command resumes."
            )


def _cluster_option(options: Mapping[str, str]) -> list[str]:
    """For squeue and scancel. A job's number means something only on its own cluster."""
    clusters = options.get("clusters") or options.get("cluster") or os.getenv("SBATCH_CLUSTERS")
    return [f"--clusters={clusters}"] if clusters else []


def _unfiltered() -> list[str]:
    """Starts a command without the user's defaults, such as SQUEUE_PARTITION, that hide jobs."""
    return [
        "env",
        *(f"--unset={it}" for it in os.environ if it.startswith(("SQUEUE_", "SCANCEL_"))),
    ]


def _ended(jobs: set[str], where: Sequence[str]) -> set[str]:
    """submitit would ask sacct, and without accounting wait for ever for a job that was killed."""
    query = [*_unfiltered(), "squeue", "--noheader", "--array", "--all", "--format=%i", *where]
    query.append(f"--user={os.getuid()}")
    done = subprocess.run(query, capture_output=True, text=True, check=False)
    # A busy controller may not answer this time.
    return jobs - set(done.stdout.split()) if done.returncode == 0 else set()
