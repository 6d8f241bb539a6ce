"""Every public estimator, function and subcommand at growing sizes."""

import functools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import inputs
import numpy as np
import pandas as pd
from common import print_header, print_row
from measure import COMMAND, duration, run_process, seconds_and_memory
from peers import load_model2vec
from searching import bm25s_search
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import sklearn_sts as sts
from sklearn_sts._user_files.stories import ITEM_COLUMNS

SIZES = [1, 100, 10_000, 100_000, 1_000_000]
MIN_ROWS_TO_FIT = 100
TAKE_SINGLE_TEXTS = {
    "ContextEncoder",
    "SIFTransformer",
    "PretrainedEncoder",
    "SkipThoughtEncoder",
    "SimilarityIndex",
}
# The others only load a model, or share their fitting with one of these.
LEARN_FROM_ROWS = {
    "SIFTransformer",
    "SpellingOverlap",
    "SimilarityRegressor",
    "ParaphraseClassifier",
    "CNNRegressor",
    "RNNClozeClassifier",
    "SimilarityIndex",
}


Measure = Callable[[int], tuple[float, float]]


def print_sizes(name: str, measure: Measure, budget: float, smallest: int = 1) -> None:
    """Measure each size that should take less than `budget` seconds."""
    results: dict[int, tuple[float, float]] = {}
    for size in (size for size in SIZES if size >= smallest):
        if (last := max(results, default=0)) >= MIN_ROWS_TO_FIT:
            first, latest = results[smallest][0], results[last][0]
            # Small jobs are mostly start-up, which does not grow.
            growing = latest - first if last > smallest else latest / 3
            if growing * size / last > budget:
                break
        results[size] = measure(size)
    cells = [duration(results[size][0]) if size in results else "" for size in SIZES]
    print_row(name, *cells, f"{results[max(results)][1]:.0f}")


def timed(
    function: Callable, make: Callable[[int], object], warm_up: int = MIN_ROWS_TO_FIT
) -> Measure:
    function(make(warm_up))  # Loads or compiles whatever a first call does.
    return lambda size: seconds_and_memory(functools.partial(function, make(size)))


@functools.cache
def _texts() -> np.ndarray:
    return np.array(inputs.sentences(2 * SIZES[-1]), dtype=object)


def rows(n_rows: int, width: int) -> np.ndarray:
    return np.resize(_texts()[: n_rows * width], (n_rows, width) if width > 1 else n_rows)


texts, pairs = (functools.partial(rows, width=width) for width in (1, 2))


def labels(n_rows: int) -> np.ndarray:
    return np.arange(n_rows) % 2


def numbers(n_rows: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(n_rows, 32))


def estimators() -> Iterator[tuple[str, Any, Callable[[int], np.ndarray]]]:
    for encoder in (sts.SIFTransformer(), sts.ContextEncoder()):
        yield (
            f"make_pipeline({encoder}, PairCosine())",
            make_pipeline(encoder, sts.PairCosine()),
            pairs,
        )
    for name in sts.__all__:
        if not hasattr(kind := getattr(sts, name), "set_params") or not hasattr(kind, "fit"):
            continue
        estimator = kind(sts.SIFTransformer()) if kind is sts.PairCosine else kind()
        quiet, params = {"max_epochs": 1, "verbose": False}, estimator.get_params(deep=False)
        if name.startswith("Transformer"):  # Training them has a comparison of its own.
            quiet["max_epochs"] = 0
        estimator.set_params(**{key: value for key, value in quiet.items() if key in params})
        make = texts if name in TAKE_SINGLE_TEXTS else numbers if "Nystroem" in name else pairs
        yield name, estimator, functools.partial(rows, width=6) if "Cloze" in name else make


def time_estimator(name: str, estimator: Any, make: Callable[[int], Any], budget: float) -> None:
    method = next(each for each in ("search", "predict", "transform") if hasattr(estimator, each))
    n_rows = 4 if name.startswith("Transformer") else MIN_ROWS_TO_FIT
    use = getattr(clone(estimator).fit(make(n_rows), labels(n_rows)), method)
    use(make(2))
    if name in LEARN_FROM_ROWS:
        fit = timed(lambda X: clone(estimator).fit(X, labels(len(X))), make)
        print_sizes(f"`{name}` fit", fit, budget, MIN_ROWS_TO_FIT)
    print_sizes(
        f"`{name}` {method}",
        lambda size: seconds_and_memory(functools.partial(use, make(size))),
        budget,
    )


def time_functions(budget: float) -> None:
    queries = texts(100).tolist()

    def join(names: np.ndarray) -> None:
        sts.fuzzy_join(pd.DataFrame({"key": queries}), pd.DataFrame({"key": names}), "key")

    print_sizes("`similarity`", timed(lambda X: sts.similarity(*X.T), pairs), budget)
    print_sizes(
        "`search`, 100 queries", timed(lambda X: sts.search(queries, X), texts, 1000), budget
    )
    print_sizes("`fuzzy_join`, 100 rows on the left", timed(join, texts, 1000), budget)
    print_sizes("`find_duplicates`", timed(sts.find_duplicates, texts), budget)
    distill = functools.partial(sts.distill_vectors, sts.SIFTransformer(), verbose=False)
    print_sizes("`distill_vectors` from SIF", timed(distill, texts), budget, MIN_ROWS_TO_FIT)


def time_peers(budget: float) -> None:
    from semhash import SemHash
    from sentence_transformers import SentenceTransformer

    static, queries = load_model2vec(), texts(100).tolist()
    transformer = SentenceTransformer(sts.PretrainedEncoder().model, device="cpu")
    jobs = {
        "model2vec": static.encode,
        "sentence-transformers": transformer.encode,
        "bm25s, 100 queries": functools.partial(bm25s_search, queries),
        "semhash": lambda listed: SemHash.from_records(listed, model=static).self_deduplicate(),
    }
    for name, job in jobs.items():
        print_sizes(f"Peer: {name}", timed(job, lambda size: texts(size).tolist()), budget)


def time_files(folder: Path, budget: float) -> None:
    @functools.cache
    def file(size: int, columns: tuple[str, ...] = ("text1", "text2")) -> Path:
        path = folder / f"{size}-{len(columns)}.csv"
        frame = pd.DataFrame(rows(size, len(columns)), columns=columns)
        frame.assign(score=np.arange(size) % 5).to_csv(path, index=False)
        return path

    print_sizes("`read_pairs`", timed(sts.datasets.read_pairs, file), budget)
    print_sizes("Peer: `pandas.read_csv`", timed(pd.read_csv, file), budget)
    for name, options in {
        "score": [],
        "fit": ["-o", folder / "model.joblib"],
        "evaluate": [],
        "embed": ["-c", "text1", "-o", folder / "vectors.npy"],
        "search": ["-c", "text1", "-q", "a cat"],
        "join": [file(100), "-c", "text1"],
        "dedupe": ["-c", "text1"],
        "cloze": [],
    }.items():
        source = functools.partial(file, columns=tuple(ITEM_COLUMNS)) if name == "cloze" else file
        print_sizes(
            f"`sklearn-sts {name}`",
            lambda size, name=name, source=source, options=options: run_process(
                [*COMMAND, name, source(size), *options]
            ),
            budget,
        )


def sweep(budget: float) -> None:
    print_header("Rows", *(f"{size:,}" for size in SIZES), "Peak MB at the largest")
    for entry in estimators():
        time_estimator(*entry, budget)
    time_functions(budget)
    time_peers(budget)
    with tempfile.TemporaryDirectory() as folder:
        time_files(Path(folder), budget)
