"""Every public estimator, function and subcommand at growing sizes."""

import functools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import inputs
import joblib
import numpy as np
import pandas as pd
from common import print_header, print_row
from measure import COMMAND, duration, run_process, seconds, seconds_and_memory
from sklearn.base import clone, is_classifier
from sklearn.pipeline import make_pipeline

import sklearn_sts as sts
from sklearn_sts._user_files.stories import ITEM_COLUMNS

SIZES = [1, 100, 10_000, 100_000, 1_000_000]
MIN_ROWS_TO_FIT = 100


def print_sizes(
    name: str, measure: Callable[[int], tuple[float, float]], budget: float, smallest: int = 1
) -> None:
    """Measure each size that should take less than `budget` seconds."""
    results: dict[int, tuple[float, float]] = {}
    for size in (size for size in SIZES if size >= smallest):
        if len(results) > 1 or max(results, default=0) >= MIN_ROWS_TO_FIT:
            last = max(results)
            # Small jobs are mostly start-up, which does not grow.
            growing = results[last][0] - (
                results[1][0] if 1 in results else 0.9 * results[last][0] * (last == smallest)
            )
            if growing * size / last > budget:
                break
        results[size] = measure(size)
    cells = [duration(results[size][0]) if size in results else "" for size in SIZES]
    print_row(name, *cells, f"{results[max(results)][1]:.0f}")


@functools.cache
def _texts() -> np.ndarray:
    return np.array(inputs.sentences(2 * SIZES[-1]), dtype=object)


def rows(n_rows: int, width: int) -> np.ndarray:
    return np.resize(_texts()[: n_rows * width], (n_rows, width) if width > 1 else n_rows)


def labels(n_rows: int) -> np.ndarray:
    return np.arange(n_rows) % 2


def estimators() -> Iterator[tuple[str, object, Callable[[int], np.ndarray]]]:
    yield (
        "SIFTransformer + PairCosine",
        make_pipeline(sts.SIFTransformer(), sts.PairCosine()),
        functools.partial(rows, width=2),
    )
    for name in sts.__all__:
        if not hasattr(kind := getattr(sts, name), "set_params") or not hasattr(kind, "fit"):
            continue
        if name.startswith("Transformer"):  # Fine-tuning has a comparison of its own.
            continue
        quiet = {"max_epochs": 1, "verbose": False}
        estimator = kind(sts.SIFTransformer()) if kind is sts.PairCosine else kind()
        estimator.set_params(
            **{
                key: value
                for key, value in quiet.items()
                if key in estimator.get_params(deep=False)
            }
        )
        is_flat = name in (
            "ContextEncoder",
            "SIFTransformer",
            "PretrainedEncoder",
            "SkipThoughtEncoder",
            "SimilarityIndex",
        )
        make = functools.partial(rows, width=6 if "Cloze" in name else 1 if is_flat else 2)
        yield (
            name,
            estimator,
            (lambda n: np.random.default_rng(0).normal(size=(n, 32)))
            if "Nystroem" in name
            else make,
        )


def time_estimator(
    name: str, estimator: object, make: Callable[[int], np.ndarray], budget: float
) -> list[str]:
    def fit(size: int) -> tuple[float, float]:
        X, y = make(size), labels(size)
        return seconds_and_memory(lambda: clone(estimator).fit(X, y))

    method = next(
        method for method in ("search", "predict", "transform") if hasattr(estimator, method)
    )
    model = clone(estimator).fit(
        make(1000 if method == "search" or is_classifier(estimator) else 100),
        labels(1000 if method == "search" or is_classifier(estimator) else 100),
    )
    use = getattr(model, method)
    use(make(2))
    print_sizes(f"`{name}` fit", fit, budget, MIN_ROWS_TO_FIT)
    print_sizes(
        f"`{name}` {method}",
        lambda size: seconds_and_memory(functools.partial(use, make(size))),
        budget,
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        jobs = [lambda: clone(model), lambda: joblib.dump(model, path), lambda: joblib.load(path)]
        return [
            f"`{name}`",
            *(duration(seconds(job)) for job in jobs),
            f"{path.stat().st_size / 2**20:.1f}",
        ]


def time_functions(folder: Path, budget: float) -> None:
    def timed(function: Callable, width: int) -> Callable[[int], tuple[float, float]]:
        function(rows(MIN_ROWS_TO_FIT, width))
        return lambda size: seconds_and_memory(functools.partial(function, rows(size, width)))

    print_sizes("`similarity`", timed(lambda pairs: sts.similarity(*pairs.T), 2), budget)
    print_sizes(
        "`search`, 100 queries", timed(lambda corpus: sts.search(rows(100, 1), corpus), 1), budget
    )
    print_sizes("`find_duplicates`", timed(sts.find_duplicates, 1), budget)
    print_sizes(
        "`distill_vectors`, SIF as teacher",
        timed(lambda corpus: sts.distill_vectors(sts.SIFTransformer(), corpus, verbose=False), 1),
        budget,
        MIN_ROWS_TO_FIT,
    )

    @functools.cache
    def file(size: int, columns: tuple[str, ...] = ("text1", "text2")) -> Path:
        path = folder / f"{size}-{len(columns)}.csv"
        pd.DataFrame(rows(size, len(columns)), columns=columns).assign(
            score=np.arange(size) % 5
        ).to_csv(path, index=False)
        return path

    print_sizes(
        "`read_pairs`",
        lambda size: seconds_and_memory(functools.partial(sts.datasets.read_pairs, file(size))),
        budget,
    )
    for name, options in {
        "score": [],
        "fit": ["-o", folder / "model.joblib"],
        "evaluate": [],
        "embed": ["-c", "text1", "-o", folder / "vectors.npy"],
        "search": ["-c", "text1", "-q", "a cat"],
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
    print_header(
        "Rows (networks train for one epoch)",
        *(f"{size:,}" for size in SIZES),
        "Peak MB at the largest",
    )
    storage = [time_estimator(*entry, budget) for entry in estimators()]
    with tempfile.TemporaryDirectory() as folder:
        time_functions(Path(folder), budget)
    print_header("Fitted estimator", "clone", "dump", "load", "MB on disk")
    for row in storage:
        print_row(*row)
