"""Finding, installing and building. Nothing here reaches the network."""

import re
import sys
import threading
import zipfile
from pathlib import Path

import pytest

from cuda_katas.errors import KataError
from cuda_katas.files import locked
from cuda_katas.judging import symbols
from cuda_katas.setup import apt, harness, packages, toolkits, tools
from cuda_katas.setup.search import Search


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("KATA_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def bare_machine(home, monkeypatch):
    """No tool can be found, and installing one only notes its name."""
    installed = []
    for variable in ("CUDACXX", "CUDA_HOME", "CXX"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("PATH", str(home))
    monkeypatch.setattr(toolkits, "USUAL_TOOLKIT", home)
    monkeypatch.setattr(packages, "install", installed.extend)
    return installed


def fake_toolkit(write, folder, version, cublas=True):
    write(f"{folder}/lib/libcudart.so", "")
    write(f"{folder}/include/{'cublas_v2' if cublas else 'cuda'}.h", "")
    nvcc = write(f"{folder}/bin/nvcc", f"#!/bin/sh\necho 'release {version}, V{version}.1'\n")
    nvcc.chmod(0o755)
    return nvcc


def test_everything_that_we_install_is_pinned():
    pinned = set(re.findall(r"^([\w-]+)==", packages.PINS.read_text(), re.MULTILINE))
    extras = packages.requirements("test", "lint", "conda", "docs", "similarity")
    wanted = {item.partition(">=")[0] for item in extras}
    assert wanted | {*toolkits.WHEELS, "cmake", "ninja"} <= pinned


def test_absent_or_old_package_is_missing(write, tmp_path):
    write("Pytest_Xdist-3.10.0.dist-info/METADATA", "")
    write("rich-9.0.dist-info/METADATA", "")
    wanted = ["pytest-xdist>=3.6", "rich>=13.8", "typer"]
    assert packages.missing(wanted, [str(tmp_path)]) == ["rich>=13.8", "typer"]


@pytest.mark.parametrize(
    ("version", "cublas", "fault"), [("11.8", True, "CUDA 11"), ("13.0", False, "cuBLAS")]
)
def test_toolkit_must_be_recent_and_whole(write, version, cublas, fault):
    with pytest.raises(KataError, match=fault):
        toolkits.whole(fake_toolkit(write, "cuda", version, cublas))


def launcher_script(write, folder, nvcc):
    script = write(f"{folder}/bin/nvcc", f'#!/bin/sh\nexec "{nvcc}" "$@"\n')
    script.chmod(0o755)
    return script


def test_script_that_starts_nvcc_leads_to_its_toolkit(write, monkeypatch):
    real = Path(harness.build({}).nvcc)
    monkeypatch.setattr(toolkits, "_has_libraries", lambda nvcc: True)
    found = toolkits.whole(launcher_script(write, "my tools", real))
    assert found.samefile(toolkits._behind(real))


def test_script_serves_when_the_headers_lie_beside_it(write):
    inner = fake_toolkit(write, "usr/lib/toolkit", "12.4", cublas=False)
    inner.write_text(inner.read_text() + f"echo '#$ _HERE_={inner.parent}' >&2\n")
    fake_toolkit(write, "usr", "12.4")
    script = launcher_script(write, "usr", inner)
    assert toolkits.whole(script) == script
    write("usr/lib/toolkit/include/cublas_v2.h", "")
    assert toolkits.whole(script) == inner


def test_missing_tools_come_from_wheels(bare_machine):
    libraries = packages.site_packages() / "nvidia" / "cu13" / "lib"
    libraries.mkdir(parents=True)
    for path in (toolkits.install_ours(), tools.require_cmake(), tools.require_build_tool()):
        assert path.is_relative_to(packages.environment())
    pinned = [f"{wheel}>={packages.pinned_version(wheel)}" for wheel in toolkits.WHEELS]
    assert bare_machine == [*pinned, "cmake", "ninja"]
    assert (libraries / "libcudart.so").is_symlink()


def test_python_without_ensurepip_gets_the_distributions_pip(home, tmp_path, monkeypatch):
    """As on Debian and Ubuntu, until python3-venv is installed."""
    wheel = tmp_path / "package/usr/share/python-wheels/pip-1.0-py3-none-any.whl"
    wheel.parent.mkdir(parents=True)
    with zipfile.ZipFile(wheel, "w") as archive:
        says = "import sys; open(sys.prefix + '/asked', 'w').write(sys.argv[-1])"
        archive.writestr("pip/__main__.py", says)
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    monkeypatch.setattr(apt, "unpacked", {"python3-pip-whl": tmp_path / "package"}.get)
    packages.install([])
    assert (packages.environment() / "asked").read_text() == str(wheel)


@pytest.mark.parametrize("cxx", ["x86_64-conda-linux-gnu-c++", "c++"])
def test_binutils_are_those_of_the_compiler(bare_machine, write, monkeypatch, tmp_path, cxx):
    """A conda environment has them under no other name."""
    for name in ("c++", "c++filt"):
        write(f"env/x86_64-conda-linux-gnu-{name}", "#!/bin/sh\necho 'from conda'\n").chmod(0o755)
    (tmp_path / "env/c++").symlink_to("x86_64-conda-linux-gnu-c++")
    monkeypatch.setenv("CXX", str(tmp_path / "env" / cxx))
    assert symbols.demangle("_Z1fv") == "from conda"
    with pytest.raises(KataError, match="binutils package, for nm, addr2line, objcopy"):
        next(Search(print).all())


def test_nothing_is_fetched_without_a_cxx_compiler(bare_machine):
    with pytest.raises(KataError, match="apt install g"):
        next(Search(print).all())
    assert bare_machine == []


def test_doctor_passes_here_and_names_what_is_broken(kata, monkeypatch):
    assert kata("doctor", judged=False).status == 0
    monkeypatch.setenv("CXX", "no-such-compiler")
    monkeypatch.delenv("KATA_BUILD_DIR", raising=False)  # It would keep its own compiler.
    done = kata("doctor", judged=False)
    assert done.status == 2
    assert "apt install g++" in done.stdout


def test_cmake_starts_only_for_what_has_changed(write, monkeypatch):
    toolchain = harness.build_folder() / "toolchain.json"
    harness.build({"kata_sim": []})
    monkeypatch.setenv(
        "KATA_BUILD_DIR", str(write("toolchain.json", toolchain.read_bytes()).parent)
    )
    built = []
    monkeypatch.setattr(harness, "_configure_and_build", lambda _, names, __: built.append(names))
    targets = {"one": [write("one.cpp", "")], "two": [write("two.cpp", "")]}

    harness.build(targets)
    harness.build(targets)
    write("two.cpp", "changed")
    harness.build(targets)
    assert built == [["one", "two"], ["two"]]


def test_lock_makes_the_second_wait(tmp_path):
    order = []

    def second():
        with locked(tmp_path / "lock", "building"):
            order.append("second")

    with locked(tmp_path / "lock", "building"):
        thread = threading.Thread(target=second)
        thread.start()
        thread.join(0.2)
        order.append("first")
    thread.join()
    assert order == ["first", "second"]
