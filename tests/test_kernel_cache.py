"""Compiled code is reused exactly while it is right, on a small package of kernels."""

import os
import shutil
import subprocess
import sys

import pytest
from samples import ROOT

FILES = {
    "__init__.py": "",
    "settings.py": "OFFSET = 1\n",
    "unrelated.py": "def helper(): ...\n",
    "inner.py": "from sklearn_sts._core.jit import subroutine\n"
    "@subroutine\ndef scale(x): return 10 * x\n",
    "outer.py": "from sklearn_sts._core.jit import kernel\n"
    "from sklearn_sts.inner import scale\n"
    "from sklearn_sts.settings import OFFSET\n"
    "from sklearn_sts.unrelated import helper\n"
    "@kernel\ndef job(x): return scale(x) + OFFSET\n",
}


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "sklearn_sts"
    shutil.copytree(
        ROOT / "sklearn_sts" / "_core", folder / "_core", ignore=shutil.ignore_patterns("*.pyc")
    )
    for name, code in FILES.items():
        (folder / name).write_text(code)
    return folder


def run(package, **variables):
    """Return the kernel's result, and the notice if it had to be compiled."""
    environment = {**os.environ, "PYTHONPATH": "", "NUMBA_CACHE_DIR": "", **variables}
    command = [sys.executable, "-B", "-c", "from sklearn_sts.outer import job; print(job(2))"]
    done = subprocess.run(
        command, cwd=package.parent, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return int(done.stdout), done.stderr


def test_only_what_a_kernel_depends_on_recompiles_it(package):
    assert "later runs reuse" in run(package)[1]
    (package / "unrelated.py").write_text("def helper(): return 1\n")
    assert run(package) == (21, "")
    (package / "settings.py").write_text("OFFSET = 2\n")
    assert run(package)[0] == 22
    (package / "inner.py").write_text(FILES["inner.py"].replace("10", "20"))
    assert run(package)[0] == 42


def test_damaged_files_are_replaced(package):
    run(package)
    for pattern, size in [("*.nbi", 0), ("*.nbi", 100), ("*.nbc", 1000)]:
        [path] = package.rglob(pattern)
        os.truncate(path, size)
        assert run(package)[0] == 21
    assert run(package) == (21, "")


def test_install_that_cannot_be_written(package, tmp_path):
    blocked = package / "__pycache__"
    blocked.write_text("A file stops even root from making this folder.")
    assert "every run" in run(package, SKLEARN_STS_CACHE=str(blocked))[1]
    assert "later runs reuse" in run(package, SKLEARN_STS_CACHE=str(tmp_path / "cache"))[1]
    assert run(package, SKLEARN_STS_CACHE=str(tmp_path / "cache")) == (21, "")
