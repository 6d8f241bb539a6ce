"""Distil vectors for a language that the built-in ones lack, and score them on held-out pairs.

The corpus is the 500 sentences of SemEval-2017's Spanish track, with the sentences of its
two Spanish-English tracks; no label is used. Each half of the Spanish pairs is scored by vectors
that never saw its sentences. A real corpus should be a hundred times as large.
"""

import numpy as np
from common import CACHE, print_header, print_row
from sklearn.model_selection import KFold

from sklearn_sts import (
    PairCosine,
    PretrainedEncoder,
    SIFTransformer,
    datasets,
    distill_vectors,
    metrics,
)

teacher = PretrainedEncoder(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", cache_dir=CACHE
)
pairs, gold = datasets.fetch_sts(2017, "track3.es-es", return_X_y=True)
mixed = np.concatenate(
    [datasets.fetch_sts(2017, track).data.ravel() for track in ("track4a.es-en", "track4b.es-en")]
)

adapted = np.empty(len(pairs))
for train, test in KFold(2, shuffle=True, random_state=0).split(pairs):
    corpus = sorted({*pairs[train].ravel(), *mixed} - set(pairs[test].ravel()))
    vectors = distill_vectors(teacher, corpus, start="builtin")
    adapted[test] = PairCosine(SIFTransformer(vectors)).fit(pairs[train]).predict(pairs[test])

print_header("Spanish pairs", "Spearman")
for name, cosines in {
    "Built-in vectors": PairCosine(SIFTransformer()).fit(pairs).predict(pairs),
    "Distilled from them": adapted,
    "The teacher": PairCosine(teacher).fit(pairs).predict(pairs),
}.items():
    print_row(name, f"{metrics.spearman(gold, cosines):.3f}")
