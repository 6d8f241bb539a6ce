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
    "@kernel\ndef job(x): return [scale(x) + OFFSET for _ in range(1)][0]\n",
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


def run(package, before="", **variables):
    """Return the kernel's result, and the notice if it had to be compiled."""
    environment = {**os.environ, "PYTHONPATH": "", "NUMBA_CACHE_DIR": "", "NUMBA_DISABLE_JIT": "0"}
    environment |= {"SKLEARN_STS_COMPILE": "always", **variables}
    code = f"{before}\nfrom sklearn_sts.outer import job\nprint(job(2))"
    command = [sys.executable, "-B", "-c", code]
    done = subprocess.run(
        command, cwd=package.parent, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return int(done.stdout), done.stderr


def test_only_what_a_kernel_depends_on_recompiles_it(package):
    assert "later runs reuse" in run(package)[1]
    (package / "unrelated.py").write_text("def helper(): return 1\n")
    (package / "outer.py").write_text("# A new date and size.\n" + FILES["outer.py"])
    assert run(package) == (21, "")
    (package / "settings.py").write_text("OFFSET = 2\n")
    assert run(package)[0] == 22
    (package / "inner.py").write_text(FILES["inner.py"].replace("10", "20"))
    assert run(package)[0] == 42


def test_code_on_disk_is_loaded_only_for_enough_work(package):
    run(package)
    calls = "import sys\nfrom sklearn_sts.outer import job\nfor _ in range({}): job(2)\n"
    for n_calls, is_loaded in [(10, False), (5000, True)]:
        check = calls.format(n_calls) + f"assert ('numba' in sys.modules) is {is_loaded}"
        assert run(package, check, SKLEARN_STS_COMPILE="") == (21, "")


def test_a_file_that_changes_after_import_is_not_run(package):
    edit = "import sklearn_sts.outer\nopen('sklearn_sts/inner.py', 'w').close()"
    assert run(package, edit, SKLEARN_STS_COMPILE="") == (21, "")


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


# Root may write anywhere, so an audit hook refuses as a read-only file system would.
READ_ONLY = """
import errno, os, sys
def refuse(event, details):
    writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event in {"os.remove", "os.rmdir", "os.mkdir"}:
        raise OSError(errno.EROFS, "Read-only file system")
sys.addaudithook(refuse)
"""


def test_cache_that_has_become_read_only(package):
    run(package)
    assert run(package, READ_ONLY) == (21, "")
    # What it lacks or holds in part is compiled, though it cannot be saved.
    assert run(package, READ_ONLY + "from sklearn_sts.outer import job; job(0.5)")[0] == 21
    os.truncate(next(package.rglob("*.nbc")), 1000)
    assert run(package, READ_ONLY)[0] == 21


def test_user_without_a_home_folder(package):
    homeless = (
        "import os, pwd\n"
        "for name in ('HOME', 'XDG_CACHE_HOME', 'SKLEARN_STS_CACHE'): os.environ.pop(name, None)\n"
        "pwd.getpwuid = {}.__getitem__\n"
    )
    assert "every run" in run(package, homeless + READ_ONLY)[1]
    assert "later runs reuse" in run(package, homeless)[1]


def test_folders_are_not_probed_with_tempfile(package):
    # On Windows, tempfile takes a denied folder for a name that is taken, and tries 2**31 more.
    windows = (
        "import os, tempfile; tempfile.TemporaryFile = tempfile.mkstemp = lambda **_: os._exit(1)"
    )
    assert run(package, windows)[0] == 21
