"""Score encoders and your pair models on the STS sets and on everyday jobs, beside their peers.

    python examples/compare_models.py                      # Ours and the peers, on validation rows.
    python examples/compare_models.py my.joblib --test     # One model, on the test rows.

A model is a name from the table below, a joblib file, or a sentence-transformers name. Each
cell is a measure times 100; examples/README.md says which.
"""

import argparse
from collections.abc import Callable
from typing import Any

import everyday
import joblib
import numpy as np
from common import CACHE, development_sets, print_header, print_row, scored_sets
from peers import load_model2vec, load_wordllama
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import FunctionTransformer

import sklearn_sts as sts

MODELS: dict[str, Callable[[], Any]] = {
    "ContextEncoder": sts.ContextEncoder,
    "SIFTransformer": sts.SIFTransformer,
    "characters": lambda: TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4)),
    "WordLlama": lambda: FunctionTransformer(load_wordllama().embed),
    "model2vec": lambda: FunctionTransformer(load_model2vec().encode),
    "MiniLM": lambda: sts.PretrainedEncoder(cache_dir=CACHE),
}


def load(name: str) -> Any:
    """Return an encoder to fit on each set's own texts, or a function that scores pairs."""
    if name in MODELS:
        return MODELS[name]()
    if not name.endswith(".joblib"):
        return sts.PretrainedEncoder(name, cache_dir=CACHE)
    model = joblib.load(name)
    if hasattr(model, "predict_proba"):
        return lambda pairs: model.predict_proba(pairs)[:, -1]
    return model.predict if hasattr(model, "predict") else FrozenEstimator(model)


def scorer_of(model: Any) -> everyday.Scorer:
    if callable(model):
        return model
    return lambda pairs: sts.PairCosine(model).fit(pairs).predict(pairs)


def sts_row(model: Any, split: str) -> dict[str, float]:
    sets, score = scored_sets() if split == "test" else development_sets(), scorer_of(model)
    row = {name: sts.metrics.spearman(gold, score(pairs)) for name, (pairs, gold) in sets.items()}
    return row | {"Mean": np.mean(list(row.values()))}


def everyday_row(model: Any, split: str) -> dict[str, float]:
    row = {name: job(scorer_of(model), split) for name, job in everyday.PAIR_JOBS.items()}
    jobs = list(row.values())
    intents = np.nan
    if not callable(model):
        intents = everyday.banking77(
            lambda texts: clone(model).fit(texts, None).transform(texts), split
        )
    return row | {
        "Pair mean": np.mean(jobs),
        "banking77": intents,
        "Encoder mean": np.mean([*jobs, intents]),
    }


def hard_row(model: Any, split: str) -> dict[str, float]:
    paws = everyday.paws(scorer_of(model), split)
    if isinstance(model, TfidfVectorizer):  # Shorter runs suit scripts without spaces.
        model = clone(model).set_params(ngram_range=(2, 4))
    return {"paws": paws, "stsb-translated": everyday.stsb_translated(scorer_of(model), split)}


TABLES = {"sts": sts_row, "everyday": everyday_row, "hard": hard_row}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("models", nargs="*", default=list(MODELS), help=", ".join(MODELS))
    parser.add_argument("--test", action="store_true", help="score the test rows; do this last")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    arguments = parser.parse_args()
    for table in arguments.tables:
        for name in arguments.models:
            row = TABLES[table](load(name), "test" if arguments.test else "valid")
            if name == arguments.models[0]:
                print_header("Model", *row)
            print_row(
                name, *("" if np.isnan(value) else f"{100 * value:.1f}" for value in row.values())
            )


if __name__ == "__main__":
    main()
