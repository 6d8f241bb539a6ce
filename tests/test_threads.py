"""Calls use the cores that are theirs, and leave BLAS as they found it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy  # noqa: F401 (It loads BLAS.)
import pytest
from threadpoolctl import threadpool_limits

from sklearn_sts._core import threads
from sklearn_sts._core.threads import available_threads, map_chunks


def test_chunks_run_side_by_side_on_the_cores_given(monkeypatch):
    monkeypatch.setattr(threads, "_cpu_count", lambda: 4)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    meeting = threading.Barrier(3, timeout=20)  # It breaks unless three threads wait at once.
    workers = threads.map_chunks(lambda _: (meeting.wait(), threading.get_ident())[1], range(9))
    assert len(set(workers)) == 3


def test_the_first_faulty_chunk_is_reported_and_the_rest_are_dropped(monkeypatch):
    monkeypatch.setattr(threads, "_cpu_count", lambda: 2)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    second_failed, shares = threading.Event(), []

    def fail(chunk):
        shares.append(available_threads())
        if chunk == 0:
            assert second_failed.wait(20)
        second_failed.set()
        raise IndexError(f"chunk {chunk}")

    with pytest.raises(IndexError, match="chunk 0"):
        threads.map_chunks(fail, range(9))
    assert shares == [1, 1]
    assert available_threads() == 2


def test_workers_share_the_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert available_threads() == joblib.cpu_count()
    shares = joblib.Parallel(n_jobs=2)(joblib.delayed(available_threads)() for _ in range(2))
    assert max(shares) <= max(1, joblib.cpu_count() // 2)


@pytest.fixture
def four_cores(monkeypatch):
    monkeypatch.setattr(threads, "_cpu_count", lambda: 4)
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    if not threads._blas_libraries():
        pytest.skip("this BLAS has no limit to set")
    with threadpool_limits(2, user_api="blas"):
        yield


def blas_threads(_=None):
    return {library.num_threads for library in threads._blas_libraries()}


def test_a_call_from_another_thread_uses_every_core(four_cores):
    meeting = threading.Barrier(4, timeout=20)
    with ThreadPoolExecutor(1) as server:
        arrivals = server.submit(map_chunks, lambda _: meeting.wait(), range(4)).result()
    assert sorted(arrivals) == [0, 1, 2, 3]


@pytest.mark.parametrize(("setting", "expected"), [("1,1", 1), ("2,4", 2), (" 3", 3), ("64", 4)])
def test_the_outer_level_of_omp_num_threads_counts(four_cores, monkeypatch, setting, expected):
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    assert available_threads() == expected


@pytest.mark.parametrize("n_chunks", [1, 3])
def test_blas_keeps_to_a_quota_of_one_core(four_cores, monkeypatch, n_chunks):
    monkeypatch.setattr(threads, "_cpu_count", lambda: 1)
    assert map_chunks(blas_threads, range(n_chunks), uses_blas=True) == [{1}] * n_chunks
    assert blas_threads() == {2}


def test_no_blas_limit_outlives_overlapping_calls(four_cores):
    second_started, first_ended = threading.Event(), threading.Event()
    calls = []

    def second(chunk):
        second_started.set()
        assert first_ended.wait(20)

    def first(chunk):
        if chunk == 0:
            calls.append(server.submit(map_chunks, second, range(2), uses_blas=True))
        assert second_started.wait(20)
        return blas_threads(), available_threads()

    with ThreadPoolExecutor(1) as server:
        seen = map_chunks(first, range(2), uses_blas=True)
        first_ended.set()
        calls[0].result()
    assert seen == [({1}, 2)] * 2  # Each call has one helper.
    assert (blas_threads(), available_threads()) == ({2}, 4)
    with pytest.raises(ZeroDivisionError):
        map_chunks(lambda chunk: 1 / chunk, range(2), uses_blas=True)
    assert (blas_threads(), available_threads()) == ({2}, 4)
