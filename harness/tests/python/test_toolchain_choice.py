"""A toolchain is relied on once it has run a kernel, and its faults are never the student's."""

import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from cuda_katas.errors import KataError
from cuda_katas.judging.compiler import Compiler
from cuda_katas.judging.pipeline import Pipeline
from cuda_katas.judging.source import Source
from cuda_katas.result import Outcome, Result
from cuda_katas.setup import harness, packages, toolkits
from cuda_katas.setup.search import Search

#: As glibc 2.42 does to CUDA 13.0, this declares a function of the toolkit's in another way.
CLASH = 'extern "C" int rsqrt(int);\n'


@pytest.fixture(scope="module")
def real():
    return harness.build({"kata_sim": []})


class Machine:
    """Its toolkits are scripts that start the real nvcc, and its builds are the real one's."""

    def __init__(self, write, real):
        self.write, self.real = write, real
        self.offered, self.built, self.fetched = [], [], 0
        self.ours = self.toolkit("ours")
        self.build_with = lambda compilers: real

    def script(self, name, text):
        path = self.write(name, f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return path

    def toolkit(self, name, flags="", before=""):
        for part in ("bin/nvcc.profile", "include/cublas_v2.h", "lib/libcudart.so"):
            self.write(f"{name}/{part}", "")
        return self.script(f"{name}/bin/nvcc", f'{before}\nexec "{self.real.nvcc}" {flags} "$@"')

    def clashing_toolkit(self):
        return self.toolkit("clashing", f"-include {self.write('clash.h', CLASH)}")

    def fetch(self):
        self.fetched += 1
        return self.ours

    def build(self, folder, targets, compilers):
        self.built.append(compilers.nvcc)
        self.write(folder / "toolchain.json", json.dumps({"nvcc": str(compilers.nvcc)}))
        return self.build_with(compilers)

    def chosen(self):
        return Path(json.loads((harness.build_folder() / "toolchain.json").read_text())["nvcc"])


@pytest.fixture
def machine(real, write, tmp_path, monkeypatch):
    machine = Machine(write, real)
    monkeypatch.setenv("KATA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CXX", real.cxx)
    monkeypatch.delenv("KATA_BUILD_DIR", raising=False)
    monkeypatch.setattr(toolkits, "on_machine", lambda: machine.offered)
    monkeypatch.setattr(toolkits, "install_ours", machine.fetch)
    monkeypatch.setattr(harness, "_build_in", machine.build)
    return machine


def test_a_proof_is_kept_until_the_machine_changes(machine, monkeypatch):
    machine.offered = [machine.toolkit("cuda")]
    assert (machine.chosen(), machine.fetched) == (machine.offered[0], 0)
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("a program was started"))
        assert machine.chosen() == machine.offered[0]
    with monkeypatch.context() as patch:
        patch.setattr(os, "confstr", lambda _: "glibc 9.99")
        assert harness.settled_folder() is None
    machine.toolkit("cuda", before="# An upgrade.")
    assert harness.settled_folder() is None


def test_toolkit_that_clashes_with_the_c_library_gives_way_to_ours(machine, capsys):
    machine.offered = [machine.clashing_toolkit()]
    assert machine.chosen() == machine.ours
    assert machine.built == [machine.ours]
    assert "rsqrt" in capsys.readouterr().err


def test_our_toolkit_is_one_that_knows_glibc_2_42():
    assert packages.version_numbers(packages.pinned_version("nvidia-cuda-crt")) >= (13, 2)


@pytest.mark.parametrize("fault", ["cudaKernel_t", "absent-ptxas"])
def test_toolkit_that_cannot_build_or_run_gives_way_to_ours(machine, real, capsys, fault):
    def build_with(compilers):
        if compilers.nvcc == machine.ours:
            return real
        if fault == "cudaKernel_t":
            raise KataError("building the harness failed: 'cudaKernel_t' was not declared")
        return replace(real, ptxas="/absent-ptxas")

    machine.offered, machine.build_with = [machine.toolkit("cuda")], build_with
    assert machine.chosen() == machine.ours
    assert fault in capsys.readouterr().err


def test_with_no_toolkit_that_works_nothing_is_judged(machine, capsys):
    machine.ours = machine.clashing_toolkit()
    with pytest.raises(KataError, match="no CUDA toolkit works"):
        harness.build_folder()
    assert "rsqrt" in capsys.readouterr().err
    assert harness.settled_folder() is None


def test_nvcc_gets_an_older_gcc_if_it_refuses_the_default(machine, real, monkeypatch):
    machine.script("bin/c++", f'exec "{real.cxx}" "$@"')
    older = machine.script("bin/g++-12", f'exec "{real.cxx}" "$@"')
    refusal = 'case "$*" in *-ccbin*g++-12*) ;; *-ccbin*) echo "error: too new"; exit 1;; esac'
    machine.offered = [machine.toolkit("cuda", before=refusal)]
    monkeypatch.delenv("CXX")
    monkeypatch.setenv("PATH", str(older.parent), prepend=os.pathsep)
    assert next(Search(print).all()).cxx == older


def test_doctor_names_a_toolkit_that_compiles_nothing(machine, kata, monkeypatch):
    monkeypatch.setenv("CUDACXX", str(machine.clashing_toolkit()))
    said = " ".join(kata("doctor", judged=False).stdout.split())
    assert "passed over" in said
    assert "rsqrt" in said


def compiled(toolchain, path):
    pipeline = Pipeline(Result(source=str(path)))
    pipeline.compile(Compiler(toolchain), [Source.of_program(path, [], [])])
    return pipeline.result.outcome, [error.variant for error in pipeline.result.errors][:1]


def test_toolchain_that_breaks_after_its_proof_is_not_a_compile_error(machine, real, write):
    proof = write("home/proven/record.json", "")
    broken = replace(real, nvcc=str(machine.clashing_toolkit()))
    assert compiled(broken, write("a.cu", "int right;\n")) == (Outcome.ERROR, ["toolchain"])
    assert not proof.exists()


@pytest.mark.parametrize("text", ["int broken = ;", "#include <absent_part.h>"])
def test_damaged_library_header_is_not_a_compile_error(machine, real, write, text):
    folder = write("library/damaged.h", f"{text}\n").parent
    toolchain = replace(real, common_flags=[*real.common_flags, f"-I{folder}"])
    answer = write("a.cu", "#include <damaged.h>\n")
    assert compiled(toolchain, answer) == (Outcome.ERROR, ["toolchain"])


def test_full_disk_is_not_a_compile_error(machine, real, write):
    said = "a.cu:9:1: fatal error: error writing to /tmp/cc1.s: No space left on device"
    toolchain = replace(real, nvcc=str(machine.script("nvcc", f"echo '{said}'; exit 1")))
    assert compiled(toolchain, write("a.cu", "int right;\n")) == (Outcome.ERROR, ["exhausted"])


@pytest.mark.parametrize(
    "text",
    ["#define opterr 1\n#include <getopt.h>\n", "#error disk: No space left on device\n"],
    ids=["macro", "pretence"],
)
def test_a_files_own_error_stays_its_own(machine, real, write, text):
    assert compiled(real, write("a.cu", text)) == (Outcome.COMPILE_ERROR, ["nvcc"])
