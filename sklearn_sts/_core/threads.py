"""Running GIL-free kernels over chunks of texts on every core that is ours to use."""

import collections
import contextlib
import functools
import math
import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from sklearn_sts._core.batching import spans

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

# Small enough for a chunk's working arrays to stay in the processor's cache.
_CHARACTERS_PER_CHUNK = 100_000
_MAX_ROWS_PER_CHUNK = 8192
_LENGTH_SAMPLES = 64

_cpu_count = functools.cache(joblib.cpu_count)
_blas_libraries = functools.cache(
    lambda: ThreadpoolController().select(user_api="blas").lib_controllers
)


def _our_cores() -> int:
    # joblib and Dask give each worker its share here. In a list, the first is the outer level.
    share = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    if share.isdecimal():
        return max(1, min(int(share), _cpu_count()))
    return 1 if multiprocessing.parent_process() else int(_cpu_count())


class _Cores:
    """Shares the cores among calls that overlap, as in a web server or a job within a chunk."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.n_helpers = 0
        self.blas_is_limited = False


_CORES = _Cores()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: vars(_CORES).update(vars(_Cores())))


def available_threads() -> int:
    """Return how many threads a job can have, its caller's included, without crowding others."""
    return max(1, _our_cores() - _CORES.n_helpers)


@contextlib.contextmanager
def _claim_threads(wanted: int, uses_blas: bool) -> Iterator[int]:
    """Yield how many threads to use, and meanwhile keep BLAS to what is left for each."""
    usual = {}
    with _CORES.lock:
        n_threads = min(wanted, available_threads())
        limit = 1 if n_threads > 1 else _our_cores()
        # BLAS has one setting. If two calls changed it, the later could restore the other's limit.
        if uses_blas and not _CORES.blas_is_limited:
            usual = {blas: n for blas in _blas_libraries() if (n := blas.num_threads or 1) > limit}
            _CORES.blas_is_limited = bool(usual)
        _CORES.n_helpers += n_threads - 1
    try:
        for blas in usual:
            blas.set_num_threads(limit)
        yield n_threads
    finally:
        with _CORES.lock:
            _CORES.n_helpers -= n_threads - 1
            for blas, n in usual.items():
                blas.set_num_threads(n)
                _CORES.blas_is_limited = False


def text_chunks(texts: Sequence[str], characters: int = _CHARACTERS_PER_CHUNK) -> list[slice]:
    """Cut texts into slices that hold up to about `characters` each."""
    n_rows = len(texts)
    if n_rows <= 1:
        return [slice(0, n_rows)]
    # An odd step samples both sides of pairs.
    sample = texts[:: (n_rows // _LENGTH_SAMPLES) | 1]
    row_length = 1 + sum(map(len, sample)) // len(sample)
    step = min(1 + characters // row_length, _MAX_ROWS_PER_CHUNK)
    if step >= n_rows:
        return [slice(0, n_rows)]
    # An even number of equal chunks leaves no thread waiting at the end of a small job.
    return spans(0, n_rows, math.ceil(n_rows / (2 * math.ceil(n_rows / step / 2))))


def _share_out(
    function: Callable[[Chunk], Result], chunks: Sequence[Chunk], n_threads: int
) -> list[Result]:
    """Work beside the helpers. A pool's caller would only wait, which a small job cannot repay."""
    results: list[Any] = [None] * len(chunks)
    errors: dict[int, BaseException] = {}
    places = collections.deque(range(len(chunks)))

    def work() -> None:
        with contextlib.suppress(IndexError):  # No chunk is left.
            while not errors:
                place = places.popleft()
                try:
                    results[place] = function(chunks[place])
                except BaseException as error:
                    errors[place] = error

    # New threads for each call leave none behind for a later fork to lose.
    helpers = [threading.Thread(target=work) for _ in range(n_threads - 1)]
    try:
        for helper in helpers:
            helper.start()
        work()
    finally:
        places.clear()
        for helper in filter(threading.Thread.is_alive, helpers):
            helper.join()
    if errors:
        raise errors[min(errors)]
    return results


def map_chunks(
    function: Callable[[Chunk], Result],
    chunks: Sequence[Chunk],
    *,
    parallel: bool = True,
    uses_blas: bool = False,
) -> list[Result]:
    """Apply `function` to each chunk, and return the results in order."""
    if len(chunks) == 1 and not uses_blas:  # A claim would add a third to a few sentences' time.
        return [function(chunks[0])]
    with _claim_threads(max(len(chunks), 1) if parallel else 1, uses_blas) as n_threads:
        if n_threads == 1:
            return [function(chunk) for chunk in chunks]
        return _share_out(function, chunks, n_threads)
