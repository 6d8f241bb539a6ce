"""Show what 0 to 1,000 labels are worth. By default it scores rows held out from training.

Fine-tuning takes minutes a point, so each result is kept, and a later run goes on from there.
"""

import argparse
import itertools
from pathlib import Path
from typing import Any, NamedTuple

import everyday
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from common import CACHE, NOT_MEASURED, ROOT, print_header, print_row
from sklearn.metrics import roc_auc_score

import sklearn_sts as sts

SIZES, N_DRAWS = (20, 50, 200, 1000), 5


class Task(NamedTuple):
    """Labelled rows to draw from, and rows to score. An answer has a row for each reference."""

    X: np.ndarray
    y: np.ndarray
    scored: np.ndarray
    gold: pd.Series  # Rows with one index are one answer.

    def measure(self, scores: np.ndarray) -> float:
        best = pd.Series(np.ravel(scores), self.gold.index).groupby(level=0).max()
        metric = roc_auc_score if self.y.dtype == bool else sts.metrics.pearson
        return metric(self.gold.groupby(level=0).first(), best)

    def drawn(self, size: int, draw: int) -> tuple[np.ndarray, np.ndarray]:
        rows = np.random.default_rng(draw).permutation(len(self.y))[:size]
        return self.X[rows], self.y[rows]

    def result(self, size: int, draw: int, **options: Any) -> float:
        kind = sts.ParaphraseClassifier if self.y.dtype == bool else sts.SimilarityRegressor
        model = kind(directional=self.X.shape[1] == 3, **options).fit(*self.drawn(size, draw))
        return self.measure(scores_of(model, self.scored))


def scores_of(model: Any, X: np.ndarray) -> np.ndarray:
    return model.predict_proba(X)[:, 1] if hasattr(model, "classes_") else model.predict(X)


def frames(name: str) -> list[pd.DataFrame]:
    """Return the training and the test rows; the last column is the label."""
    if name == "beetle":
        rows = everyday.read(name).assign(label=lambda rows: rows.grade == "correct")
        rows = rows.sort_values("question", kind="stable")
        columns = ["references", "answer", "question", "label"]
        return [rows[rows.split == split][columns] for split in ("train", "test-unseen-questions")]
    if name == "medical-questions":
        parts = (everyday.rows_of(name, split) for split in ("valid", "test"))
        return [rows[["text1", "text2", "label"]].astype({"label": bool}) for rows in parts]
    # `similarity` has learned from STS Benchmark train, so the labels come from its dev split.
    fetch, splits, kind = {
        "MRPC": (sts.datasets.fetch_mrpc, ("train", "test"), bool),
        "STS Benchmark": (sts.datasets.fetch_stsbenchmark, ("dev", "test"), float),
    }[name]
    parts = (fetch(split, return_X_y=True) for split in splits)
    return [pd.DataFrame(X).assign(label=y.astype(kind)) for X, y in parts]


def load_task(name: str, test: bool) -> Task:
    train, scored = frames(name)
    if not test:
        train, scored = train[: len(train) * 2 // 3], train[len(train) * 2 // 3 :]
    train, scored = (rows.explode(rows.columns[0]) for rows in (train, scored))
    train = train[~train.index.duplicated()]
    X, scored_X = (rows.iloc[:, :-1].to_numpy(object) for rows in (train, scored))
    return Task(X, train.label.to_numpy(), scored_X, scored.label)


def kept_at(name: str, test: bool, size: int, draw: int) -> Path:
    return CACHE / "fine-tuned" / f"{name}-{'test' if test else 'valid'}-{size}-{draw}.txt"


def fine_tuned(name: str, test: bool, size: int, draw: int) -> float:
    task = load_task(name, test)
    X, y = task.drawn(size, draw)
    kind = sts.TransformerClassifier if task.y.dtype == bool else sts.TransformerRegressor
    model = kind(directional=task.X.shape[1] == 3, precision="bfloat16", verbose=False)
    return task.measure(scores_of(model.fit(X[:, :2], y), task.scored[:, :2]))


def curves(name: str, test: bool) -> dict[str, list[float]]:
    """Return each model's result with no labels, and then with each of `SIZES`."""
    task = load_task(name, test)
    pairs = task.scored[:, :2]
    minilm = sts.PairCosine(sts.PretrainedEncoder(cache_dir=CACHE))
    cosine = task.measure(minilm.fit_transform(pairs))
    steps = sts.SimilarityRegressor().get_params()["features__transformer_list"]
    steps = [step.set_params(directional=task.X.shape[1] == 3) for _, step in steps]
    columns = np.hstack([step.fit_transform(pairs) for step in steps])
    best = max(task.measure(sign * one) for one in columns.T if one.std() for sign in (1, -1))

    def means(**options: Any) -> list[float]:
        draws = range(N_DRAWS)
        return [np.mean([task.result(n, draw, **options) for draw in draws]) for n in SIZES]

    def kept(size: int) -> float:
        paths = [kept_at(name, test, size, draw) for draw in range(N_DRAWS)]
        found = [float(path.read_text()) for path in paths if path.exists()]
        return np.mean(found) if found else np.nan

    return {
        "Default": [task.measure(sts.similarity(*pairs.T)), *means()],
        "Its best column, in hindsight": [best] * (len(SIZES) + 1),
        "Default + MiniLM's cosine": [np.nan, *means(extra_features=minilm)],
        "MiniLM's cosine": [cosine] * (len(SIZES) + 1),
        "Fine-tuned transformer": [np.nan, *map(kept, SIZES)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", action="store_true", help="score test rows, and draw the plot")
    parser.add_argument("--fine-tune", type=int, default=0, metavar="DRAWS", help="do that first")
    arguments = parser.parse_args()
    names = ["medical-questions", "beetle", "MRPC", "STS Benchmark"]
    for draw, size, name in itertools.product(
        range(arguments.fine_tune), (200, 1000, 50, 20), names
    ):
        if not (path := kept_at(name, arguments.test, size, draw)).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(str(fine_tuned(name, arguments.test, size, draw)))

    figure, axes = plt.subplots(2, 2, figsize=(8, 6), layout="constrained")
    ticks = [f"{size:,}" for size in (0, *SIZES)]
    print_header("Set", "Model", *ticks)
    for name, ax in zip(names, axes.flat, strict=True):
        styles = ["C0o-", "C0:", "C1o-", "C1:", "C2s-"]
        for (model, values), style in zip(
            curves(name, arguments.test).items(), styles, strict=True
        ):
            cells = [NOT_MEASURED if np.isnan(value) else f"{value:.3f}" for value in values]
            print_row(name, model, "" if np.isnan(values[0]) else cells[0], *cells[1:])
            ax.plot(ticks, values, style, label=model)
        ax.set(title=name, xlabel="Labels", ylabel="Pearson" if "STS" in name else "ROC AUC")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    if arguments.test:
        figure.savefig(ROOT / "docs" / "learning-curves.png", dpi=100)


if __name__ == "__main__":
    main()
