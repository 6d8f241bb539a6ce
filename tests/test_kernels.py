"""Kernels give the same results as plain Python as when compiled, and small jobs compile none."""

import importlib
import os
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import run_python
from hypothesis import given
from hypothesis import strategies as st
from samples import ROOT

from sklearn_sts._cli.compiling import _TEXTS, run_every_kernel
from sklearn_sts._core import jit
from sklearn_sts._core.jit import Kernel, Subroutine, kernel
from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._core.plain_python import map_values
from sklearn_sts._core.ready_made import load_or_build, ready_made_path
from sklearn_sts._text.hashing import build_hash_map, find

HARDER_TEXTS = [
    "Minus 8 °C, -0.5 mg, 5th of 12,345,678; twice 10² ½ of ﬁve e-mails to https://a.b/C?d=1",
    "Привет, naïve résumé: q\u0307\u0323 ｱｲｳ مرحبا ภาษาไทย 👨‍👩‍👧 \u200b qzxvkj" + "x" * 130,
    "A dog bit the man, and the men weren't feeding the geese. " * 6,
]
UNWRITTEN = 0x55


def all_kernels():
    found = set()
    for path in (ROOT / "sklearn_sts").rglob("*.py"):
        if "@kernel" in path.read_text(encoding="utf-8"):
            module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
            found |= {value for value in vars(module).values() if isinstance(value, Kernel)}
    return found


def marked(allocate):
    def allocate_marked(*arguments, **keywords):
        array = allocate(*arguments, **keywords)
        array.view(f"u{array.itemsize}")[...] = int.from_bytes([UNWRITTEN] * array.itemsize)
        return array

    return allocate_marked


def assert_same(plain, compiled, name):
    assert type(plain) is type(compiled), name
    if isinstance(plain, tuple):
        for pair in zip(plain, compiled, strict=True):
            assert_same(*pair, name)
    elif plain is not compiled:
        plain, compiled = np.asarray(plain), np.asarray(compiled)
        assert (plain.shape, plain.dtype) == (compiled.shape, compiled.dtype), name
        written = plain != np.frombuffer(bytes([UNWRITTEN] * plain.itemsize), plain.dtype)[0]
        plain, compiled = plain[written], compiled[written]
        if plain.dtype.kind == "f":  # Compiled code adds in another order.
            np.testing.assert_allclose(plain, compiled, rtol=1e-4, atol=1e-5, err_msg=name)
        else:
            np.testing.assert_array_equal(plain, compiled, err_msg=name)


def own_copy(value):
    return value.copy() if isinstance(value, np.ndarray) and value.flags.writeable else value


@pytest.fixture
def compiling(monkeypatch):
    if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":
        pytest.skip("NUMBA_DISABLE_JIT is set")
    monkeypatch.setenv("SKLEARN_STS_COMPILE", "auto")
    monkeypatch.setattr(jit, "saved_folder", lambda function: None)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_kernel_gives_the_same_either_way(compiling, monkeypatch):
    called = set()

    def call_both_ways(self, *arguments, **keywords):
        called.add(self)
        assert not keywords
        copies = map_values(own_copy, arguments)
        with monkeypatch.context() as patch:
            patch.setattr(np, "empty", marked(np.empty))
            patch.setattr(np, "empty_like", marked(np.empty_like))
            plain = Subroutine.__call__(self, *copies)
        compiled = self.compiled(*arguments)
        assert_same((plain, copies), (compiled, arguments), self.__name__)
        return compiled

    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(Kernel, "__call__", call_both_ways)
    run_every_kernel(_TEXTS + HARDER_TEXTS)
    within_others = {kernel for kernel in all_kernels() if "as_callee" in vars(kernel)}
    missed = sorted(f"{k.__module__}.{k.__name__}" for k in all_kernels() - called - within_others)
    assert not missed, "Add a job for these to run_every_kernel."


def add_up(values, totals):
    for place in range(len(values)):
        totals[place % 2] += values[place] * values[place]
    return totals[0] + totals[1]


def divide(first, second):
    return first / second


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32])
@pytest.mark.parametrize("n_totals", [2, 100_000])
def test_plain_python_multiplies_in_64_bits_and_writes_in_place(compiling, dtype, n_totals):
    job, largest, totals = kernel(add_up), np.iinfo(dtype).max, np.zeros(n_totals, np.int64)
    assert job(np.full(2, largest, dtype), totals) == 2 * largest**2
    assert totals[:2].tolist() == [largest**2] * 2
    assert job not in Kernel.in_use


def test_a_large_call_starts_again_from_untouched_arguments(compiling, monkeypatch):
    monkeypatch.setattr(jit, "_STEPS_BEFORE_COMPILING", 1000)
    job = kernel(add_up)
    assert job(np.ones(5000, np.int64), np.array([1, 2])) == 5003
    assert job in Kernel.in_use


def test_small_calls_add_up_across_threads(compiling, monkeypatch):
    monkeypatch.setattr(jit, "_STEPS_BEFORE_COMPILING", 20_000)
    job, totals = kernel(add_up), np.zeros((40, 2), np.int64)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(job, [np.ones(1000, np.int64)] * 40, totals))
    assert (totals == 500).all()
    assert job in Kernel.in_use


def test_what_python_refuses_is_left_to_compiled_code(compiling):
    assert kernel(divide)(1, 0) == np.inf


SMALL_JOBS = """
    import io, sys, joblib
    import sklearn_sts as sts
    from sklearn_sts._cli.commands import main

    sts.similarity("A man plays guitar.", "Someone is playing a guitar.")
    sts.search("lost package", ["Where is my parcel?", "How do I reset my pasword?"])
    sts.find_duplicates(["Where is my parcel?", "where is my parcel", "It rains."])
    joblib.dump(sts.SIFTransformer().fit(["A cat sleeps."]), saved := io.BytesIO())
    joblib.load(io.BytesIO(saved.getvalue())).transform(["A dog barks."])
    main(["score", "data/pairs.csv"], standalone_mode=False)
    assert "numba" not in sys.modules
"""


@pytest.mark.parametrize("disabled", ["0", "1"])
def test_a_first_run_of_small_jobs_never_imports_numba(tmp_path, disabled):
    settings = {"SKLEARN_STS_COMPILE": "", "NUMBA_DISABLE_JIT": disabled}
    settings |= dict.fromkeys(["NUMBA_CACHE_DIR", "SKLEARN_STS_CACHE"], str(tmp_path))
    run_python(SMALL_JOBS, cwd=ROOT, env={**os.environ, **settings})


def test_compile_says_where_the_code_is_or_why_there_is_none(compiling):
    code = "from sklearn_sts._cli.commands import main; main(['compile'])"
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert any(Path(done.stderr.partition("code is in ")[2].strip(".\n")).glob("_pool-*/*.nbc"))
    disabled = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=disabled)
    assert done.returncode == 1
    assert "NUMBA_DISABLE_JIT" in done.stderr


def test_ready_made_files_equal_a_fresh_build():
    jobs = runpy.run_path(ROOT / "resources" / "build_ready_made.py")["jobs"]()
    assert set(BUNDLED.glob("ready-*")) == {ready_made_path(*job) for job in jobs}
    for build, *arguments in jobs:
        np.testing.assert_equal(load_or_build(build, *arguments), build(*arguments))


@given(st.lists(st.integers(0, 300) | st.integers(0, 2**64 - 1), max_size=200))
def test_a_hash_map_finds_the_first_of_equal_hashes(keys):
    hash_map = build_hash_map(np.array(keys, np.uint64))
    for key in [*keys, 301]:
        assert find(hash_map, np.uint64(key)) == (keys.index(key) if key in keys else -1)
