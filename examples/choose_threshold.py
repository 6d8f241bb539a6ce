"""Measure the precision and recall of `find_duplicates(strict=False)` on pairs, by threshold.

A duplicate is a pair that STS Benchmark rates 4 ("mostly equivalent") or more, or that MRPC calls
a paraphrase. The lowest threshold is the one from which a reranker is asked.
"""

import numpy as np
from common import print_header, print_row, slashed

from sklearn_sts import PairCosine, SIFTransformer, datasets

THRESHOLDS = [0.3, 0.8, 0.9, 0.95, 0.98]


def precision_and_recall(pairs: np.ndarray, is_duplicate: np.ndarray) -> list[str]:
    cosines = PairCosine(SIFTransformer(n_components=0)).fit(pairs).predict(pairs)
    accepted = (cosines >= threshold for threshold in THRESHOLDS)
    return [slashed([is_duplicate[rows].mean(), rows[is_duplicate].mean()], 2) for rows in accepted]


print_header("Precision / recall at", *map(str, THRESHOLDS))
for split in ("train", "test"):
    pairs, gold = datasets.fetch_stsbenchmark(split, return_X_y=True)
    print_row(f"STS Benchmark {split}", *precision_and_recall(pairs, gold >= 4))
    pairs, gold = datasets.fetch_mrpc(split, return_X_y=True)
    print_row(f"MRPC {split}", *precision_and_recall(pairs, gold == 1))
