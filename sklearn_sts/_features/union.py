"""Running several pair features together, with one analysis of each chunk of text."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.pipeline import FeatureUnion

from sklearn_sts._analysis.analyzer import LEXICON
from sklearn_sts._core.threads import map_pairs
from sklearn_sts._features.base import Columns, WordFeature

# A plain list, so that a saved model holds nothing of scikit-learn's own.
Parts: TypeAlias = list[tuple[str, Any]]


def split_union(features: Any) -> Parts:
    """Return a plain union's members by name, or any other transformer as the one part."""
    if type(features) is not FeatureUnion or features.transformer_weights:
        return [("", features)]
    return [(name, part) for name, part in features.transformer_list if part != "drop"]


def _word_columns(features: list[WordFeature], texts: list[str]) -> Columns:
    analyzers = [feature._analyzer for feature in features]

    def measure(chunk: list[str]) -> Columns:
        analyses = {analyzer: analyzer.analyse(chunk) for analyzer in set(analyzers)}
        blocks = [
            feature._measure(analyses[key])
            for feature, key in zip(features, analyzers, strict=True)
        ]
        return np.concatenate(blocks, axis=1)

    return map_pairs(measure, texts, parallel=all(key.tagger == LEXICON for key in analyzers))


def _other_columns(method: Any, texts: list[str], *arguments: Any) -> Columns:
    with config_context(transform_output="default"):
        columns = method(np.array(texts, dtype=object).reshape(-1, 2), *arguments)
    return np.asarray(columns.toarray() if sparse.issparse(columns) else columns, dtype=np.float64)


def _split_parts(parts: Parts) -> tuple[list[WordFeature], list[Any]]:
    features = [part for _, part in parts]
    word_features = [part for part in features if isinstance(part, WordFeature)]
    return word_features, [part for part in features if not isinstance(part, WordFeature)]


def fit_parts(parts: Parts, texts: list[str], y: Any) -> Columns:
    """Fit each part, and return the training columns in the order of `part_names`."""
    word_features, others = _split_parts(parts)
    for feature in word_features:
        feature.fit([texts[:2]])
    blocks = [_word_columns(word_features, texts)] if word_features else []
    for part in others:
        if not hasattr(part, "fit_transform"):  # As with FrozenEstimator.
            blocks.append(
                _other_columns(lambda X, y, part=part: part.fit(X, y).transform(X), texts, y)
            )
        else:
            blocks.append(_other_columns(part.fit_transform, texts, y))
    return np.concatenate(blocks, axis=1)


def transform_parts(parts: Parts, texts: list[str]) -> Columns:
    """Return the columns of fitted parts."""
    word_features, others = _split_parts(parts)
    blocks = [_word_columns(word_features, texts)] if word_features else []
    blocks += [_other_columns(part.transform, texts) for part in others]
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks, axis=1)


def part_names(parts: Parts) -> list[str]:
    """Name the columns: those of the word-level features come first."""
    ordered = sorted(parts, key=lambda named: not isinstance(named[1], WordFeature))
    return [
        f"{name}__{column}" if name else column
        for name, part in ordered
        for column in part.get_feature_names_out()
    ]
