"""The cross-encoder that teaches `similarity`: a `TransformerRegressor` fitted on STS Benchmark."""

import functools

import numpy as np

from examples.common import words_of
from resources.cache import stored, stored_by_row
from resources.teachers import in_8_bits
from sklearn_sts import TransformerRegressor, datasets

BASE, REVISION = "cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24"


def rated_pairs() -> tuple[np.ndarray, np.ndarray]:
    """Return STS Benchmark train, without the pairs that its other splits repeat."""
    pairs, scores = datasets.fetch_stsbenchmark("train", return_X_y=True)
    others = [pair for split in ("dev", "test") for pair in datasets.fetch_stsbenchmark(split).data]
    scored = {frozenset(map(words_of, pair)) for pair in others}
    kept = [frozenset(map(words_of, pair)) not in scored for pair in pairs]
    return pairs[kept], scores[kept]


def _inputs() -> list:
    return [BASE, REVISION, *(column.tolist() for column in rated_pairs())]


@functools.cache
def _teacher() -> TransformerRegressor:
    model = TransformerRegressor(BASE, revision=REVISION)
    fitted = stored("pair-teacher", _inputs(), lambda: model.fit(*rated_pairs()))
    in_8_bits(fitted._network)
    # One order takes half the time, and the student averages the difference out.
    return fitted.set_params(directional=True, truncate=True, verbose=False)


def teacher_scores(pairs: list[tuple[str, str]]) -> np.ndarray:
    """Return a score from 0 to 5 for each pair."""
    return stored_by_row("scores", _inputs(), pairs, lambda some: _teacher().predict(some))
