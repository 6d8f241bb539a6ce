"""Measure the precision and recall of `find_duplicates` on labelled pairs, by threshold.

A duplicate is a pair that STS Benchmark rates 4 ("mostly equivalent") or more, or that MRPC calls
a paraphrase. The default is the lowest threshold with a precision of 0.9 on both training sets.
"""

import numpy as np
from common import print_header, print_row, slashed

from sklearn_sts import PairCosine, SIFTransformer, datasets, find_duplicates

THRESHOLDS = [0.8, 0.85, 0.9, 0.93, 0.95]


def precision_and_recall(pairs: np.ndarray, is_duplicate: np.ndarray) -> list[str]:
    cosines = PairCosine(SIFTransformer(n_components=0)).fit(pairs).predict(pairs)
    for row in np.flatnonzero(cosines >= THRESHOLDS[0]):
        cosines[row] *= bool(find_duplicates(pairs[row], threshold=THRESHOLDS[0]))
    accepted = (cosines >= threshold for threshold in THRESHOLDS)
    return [slashed([is_duplicate[rows].mean(), rows[is_duplicate].mean()], 2) for rows in accepted]


print_header("Precision / recall at", *map(str, THRESHOLDS))
for split in ("train", "test"):
    pairs, gold = datasets.fetch_stsbenchmark(split, return_X_y=True)
    print_row(f"STS Benchmark {split}", *precision_and_recall(pairs, gold >= 4))
    pairs, gold = datasets.fetch_mrpc(split, return_X_y=True)
    print_row(f"MRPC {split}", *precision_and_recall(pairs, gold == 1))
