"""Running GIL-free kernels over chunks of texts on every core that is ours to use."""

import collections
import contextlib
import contextvars
import functools
import math
import multiprocessing
import os
import threading
from collections.abc import Callable, Sequence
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
_native_pools = functools.cache(ThreadpoolController)
# Tells a job within a chunk that the other cores are taken.
_is_in_chunk = contextvars.ContextVar("is_in_chunk", default=False)


def available_threads() -> int:
    """Return how many threads to start without oversubscribing a pool of workers."""
    if threading.current_thread() is not threading.main_thread() or _is_in_chunk.get():
        return 1
    # joblib and Dask give each worker process its share through this variable.
    share = os.environ.get("OMP_NUM_THREADS", "")
    if share.isdigit():
        return max(1, min(int(share), _cpu_count()))
    return 1 if multiprocessing.parent_process() else int(_cpu_count())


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
        _is_in_chunk.set(True)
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
        contextvars.copy_context().run(work)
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
    n_threads = min(len(chunks), available_threads()) if parallel and len(chunks) > 1 else 1
    if n_threads == 1:
        return [function(chunk) for chunk in chunks]
    one_each = (
        _native_pools().limit(limits=1, user_api="blas") if uses_blas else contextlib.nullcontext()
    )
    with one_each:
        return _share_out(function, chunks, n_threads)
