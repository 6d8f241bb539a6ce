"""Pair features, supervised models and de-duplication against NLTK, transformers and semhash."""

import tempfile
import time
from pathlib import Path

import inputs
import numpy as np
import pandas as pd
from measure import COMMAND, compare, report, run_process, seconds
from peers import load_model2vec
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

import sklearn_sts as sts
from sklearn_sts import datasets


def nltk_features(pairs: np.ndarray, brown: dict) -> list[list[float]]:
    """Path and Resnik alignment in a plain loop; it is spared the cost of a tagger."""
    from nltk.corpus import wordnet

    from sklearn_sts._text.lexicon import FUNCTION_WORDS

    rows = []
    for pair in pairs:
        words = (
            [word.strip(".,") for word in text.lower().split() if word not in FUNCTION_WORDS]
            for text in pair
        )
        first, second = (
            [senses[0] for word in side if (senses := wordnet.synsets(word))] for side in words
        )
        paths = [max((a.path_similarity(b) or 0 for b in second), default=0) for a in first]
        resniks = [
            max(
                (a.res_similarity(b, brown) for b in second if a.pos() == b.pos() in "nv"),
                default=0,
            )
            for a in first
        ]
        rows.append([sum(paths) / max(len(first), 1), sum(resniks) / max(len(first), 1)])
    return rows


def features(stories: np.ndarray) -> None:
    from nltk.corpus import wordnet, wordnet_ic
    from sentence_transformers import SentenceTransformer

    pairs, brown = inputs.groups(50_000, 2, seed=1), wordnet_ic.ic("ic-brown.dat")
    wordnet.ensure_loaded()
    union = make_union(sts.WordAlignment(), sts.ResnikSimilarity()).fit(pairs)
    ours, theirs = (
        seconds(lambda: union.transform(pairs)) / len(pairs),
        seconds(lambda: nltk_features(pairs[:1000], brown), at_least=1) / 1000,
    )
    compare("Path and Resnik features, per pair", ours, "NLTK loop", theirs)

    X, y = datasets.fetch_stsbenchmark("train", return_X_y=True)
    model, peer = (
        sts.SimilarityRegressor().fit(X, y),
        SentenceTransformer(sts.PretrainedEncoder().model, device="cpu"),
    )
    ours, theirs = (
        seconds(lambda: model.predict(pairs)) / len(pairs),
        seconds(lambda: peer.encode(pairs[:1000].ravel().tolist())) / 1000,
    )
    compare("`SimilarityRegressor.predict`, per pair", ours, "sentence-transformers", theirs)

    grid_search(X[::2], y[::2])


def grid_search(X: np.ndarray, y: np.ndarray) -> None:
    union = make_union(
        sts.UnigramOverlap(),
        sts.WordAlignment(),
        sts.POSDifference(),
        sts.MinMaxRatio(),
        sts.ResnikSimilarity(),
        sts.PairCosine(sts.SIFTransformer()),
    )
    grid = {"svr__C": [0.1, 0.3, 1, 3, 10], "svr__epsilon": [0.1, 0.3]}
    columns = union.fit_transform(X)
    raw, ready = (
        GridSearchCV(make_pipeline(*first, StandardScaler(), SVR()), grid, cv=5)
        for first in ([union], [])
    )
    ours, theirs = (
        seconds(lambda: raw.fit(X, y), at_least=1),
        seconds(lambda: ready.fit(columns, y), at_least=1),
    )
    compare(
        f"5-fold search of ten SVR settings, {len(X):,} raw pairs",
        ours,
        "precomputed features",
        theirs,
    )


def duplicate_rows(groups: list) -> set[int]:
    return {row for group in groups for row in group.duplicates}


def duplicates(stories: np.ndarray) -> None:
    from semhash import SemHash

    texts, model = stories.ravel()[:100_000].tolist(), load_model2vec()
    sts.find_duplicates(texts[:10_000])
    start = time.perf_counter()
    kept = SemHash.from_records(texts, model=model).self_deduplicate(threshold=0.9).selected
    theirs = time.perf_counter() - start
    start = time.perf_counter()
    n_dropped = len(duplicate_rows(sts.find_duplicates(texts)))
    ours = time.perf_counter() - start
    note = f"ours drops {n_dropped:,} rows; semhash, at a cosine of 0.9, {len(texts) - len(kept):,}"
    compare(f"`find_duplicates`, {len(texts):,} story sentences", ours, "semhash", theirs, note)


def copies(stories: np.ndarray) -> None:
    for n_texts in (100_000, 1_000_000):
        against_pandas(inputs.spliced(stories, n_texts))


def against_pandas(texts: list[str]) -> None:
    sts.find_duplicates(texts[:10_000])
    ours = seconds(lambda: sts.find_duplicates(texts))
    theirs = seconds(pd.Series(texts).drop_duplicates)
    compare(f"`find_duplicates`, {len(texts):,} sentences", ours, "pandas", theirs, "exact matches")


def files(stories: np.ndarray) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, pairs = Path(folder, "pairs.csv"), inputs.groups(1_000_000, 2)
        pd.DataFrame(pairs, columns=["a", "b"]).assign(score=np.arange(len(pairs)) % 5).to_csv(
            path, index=False
        )
        ours, theirs = (
            seconds(lambda: datasets.read_pairs(path)),
            seconds(lambda: pd.read_csv(path)),
        )
    compare(f"`read_pairs`, {len(pairs):,} rows of CSV", ours, "`pandas.read_csv`", theirs)


def streaming(stories: np.ndarray) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "pairs.csv"), Path(folder, "scored.csv")
        for n_pairs in (100_000, 1_000_000):
            pd.DataFrame(inputs.groups(n_pairs, 2)).to_csv(source, index=False, header=["a", "b"])
            elapsed, memory = run_process([*COMMAND, "score", source, "-o", output])
            report(f"`sklearn-sts score`, {n_pairs:,} pairs", elapsed, f"peak {memory:.0f} MB")
