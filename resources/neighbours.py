"""Pairs of real texts that lie near each other, for the teacher to judge."""

import numpy as np
import torch
from sklearn.feature_extraction.text import CountVectorizer

from resources.cache import stored
from resources.context_lessons import TEACHER
from resources.published_pairs import Row
from resources.teachers import teacher_vectors
from sklearn_sts._core.batching import spans

N_NEAR, N_LOOSE = 8, 150
# How much cosine a neighbour may lose, and still be chosen, for sharing no word in place of all.
OVERLAP_COST = 0.45
# The share of the queries that get a neighbour of each kind.
SHARES = {"few words shared": 1, "many words shared": 0.4, "loosely related": 0.15, "random": 0.05}


def _neighbour_pairs(texts: list[str], n_queries: int) -> list[Row]:
    vectors = torch.tensor(teacher_vectors(TEACHER, texts)).float()
    words = CountVectorizer(binary=True, dtype=np.float32).fit_transform(texts)
    sizes, rng, rows = np.maximum(words.sum(axis=1).A1, 1), np.random.default_rng(0), []
    for span in spans(0, min(n_queries, len(texts)), 256):
        queries = np.arange(span.start, span.stop)
        cosines = vectors[span] @ vectors.T
        cosines[queries - span.start, queries] = -1
        near_cosines, near = (values.numpy() for values in cosines.topk(N_NEAR))
        shared = words[queries.repeat(N_NEAR)].multiply(words[near.ravel()]).sum(axis=1).A1
        overlaps = shared.reshape(near.shape) / np.sqrt(sizes[queries, None] * sizes[near])
        some = rng.integers(len(texts), size=len(texts) // N_LOOSE)
        chosen = [
            near[queries - span.start, (near_cosines - OVERLAP_COST * overlaps).argmax(axis=1)],
            near[queries - span.start, overlaps.argmax(axis=1)],
            some[cosines[:, some].argmax(dim=1)],
            rng.integers(len(texts), size=len(queries)),
        ]
        for (source, share), others in zip(SHARES.items(), chosen, strict=True):
            kept = rng.random(len(queries)) < share
            pairs = zip(queries[kept], others[kept], strict=True)
            rows += [(texts[row], texts[other], "unknown", source) for row, other in pairs]
    return rows


def neighbour_pairs(texts: list[str], n_queries: int) -> list[Row]:
    """Set each of the first `n_queries` texts beside some of the others."""
    inputs = [texts, n_queries, TEACHER, N_NEAR, N_LOOSE, OVERLAP_COST, SHARES]
    return stored("neighbours", inputs, lambda: _neighbour_pairs(texts, n_queries))
