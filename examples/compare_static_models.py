"""Compare sentence vectors on the seven usual STS test sets, all run here.

Each cell is 100 x Spearman's correlation between cosine and gold score, over a set's pooled pairs.
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
from common import CACHE, ROOT, print_header, print_row, scored_sets
from peers import load_model2vec, load_wordllama
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_sts import PairCosine, PretrainedEncoder, SIFTransformer, datasets, metrics


def cosine_of(encode: Callable[[list[str]], np.ndarray]) -> PairCosine:
    return PairCosine(FunctionTransformer(encode))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model2vec", help="a Hub name such as minishlab/potion-base-8M")
    name, sets = parser.parse_args().model2vec, scored_sets()
    unrelated = datasets.read_pairs(ROOT / "data" / "register_pairs.tsv").data
    ours = make_pipeline(SIFTransformer(), PairCosine())
    models: dict[str, tuple[Any, Any]] = {
        "Built-in, fitted on each set's sentences": (ours, None),
        "Built-in, fitted on unrelated text": (ours, unrelated),
        "WordLlama (256 dimensions)": (cosine_of(load_wordllama().embed), None),
        f"model2vec ({name or 'distilled here from all-MiniLM-L6-v2'})": (
            cosine_of(load_model2vec(name).encode),
            None,
        ),
        "all-MiniLM-L6-v2 (a transformer)": (PairCosine(PretrainedEncoder(cache_dir=CACHE)), None),
    }
    print_header("Model", *sets, "Mean")
    for label, (model, corpus) in models.items():
        scores = [
            100 * metrics.spearman(y, model.fit(X if corpus is None else corpus).predict(X))
            for X, y in sets.values()
        ]
        print_row(label, *(f"{score:.1f}" for score in scores), f"{np.mean(scores):.2f}")


if __name__ == "__main__":
    main()
