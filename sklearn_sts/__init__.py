"""Sentence similarity for scikit-learn.

Names load on first use, so importing the package is instant and needs no extra.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_MODULE_OF = {
    "CNNClozeClassifier": "_cloze.neural",
    "CNNRegressor": "_predictors.cnn",
    "CosineClozeClassifier": "_cloze.cosine",
    "CrossEncoderScore": "_features.cross_encoder",
    "InferSentEncoder": "_encoders.infersent",
    "LexicalMismatch": "_features.mismatch",
    "MinMaxRatio": "_features.pos_counts",
    "NystroemClassifier": "_predictors.nystroem",
    "NystroemRegressor": "_predictors.nystroem",
    "POSDifference": "_features.pos_counts",
    "PairCosine": "_features.cosine",
    "ParaphraseClassifier": "_predictors.supervised",
    "PretrainedEncoder": "_encoders.pretrained",
    "RNNClozeClassifier": "_cloze.neural",
    "ResnikSimilarity": "_features.sense_alignment",
    "SIFTransformer": "_encoders.sif",
    "SimilarityIndex": "_search.index",
    "SimilarityRegressor": "_predictors.supervised",
    "SkipThoughtEncoder": "_encoders.skip_thoughts",
    "SpacyTokenizer": "_text.spacy_tokenizer",
    "UnigramOverlap": "_features.overlap",
    "VectorAlignment": "_features.vector_alignment",
    "WordAlignment": "_features.sense_alignment",
    "WordVectors": "_vectors.word_vectors",
    "distill_vectors": "_distillation.distill",
    "find_duplicates": "_search.functions",
    "search": "_search.functions",
    "similarity": "_predictors.ready_made",
}
_SUBMODULES = ["datasets", "metrics", "partitioned", "plotting"]

__all__ = [
    "CNNClozeClassifier",
    "CNNRegressor",
    "CosineClozeClassifier",
    "CrossEncoderScore",
    "InferSentEncoder",
    "LexicalMismatch",
    "MinMaxRatio",
    "NystroemClassifier",
    "NystroemRegressor",
    "POSDifference",
    "PairCosine",
    "ParaphraseClassifier",
    "PretrainedEncoder",
    "RNNClozeClassifier",
    "ResnikSimilarity",
    "SIFTransformer",
    "SimilarityIndex",
    "SimilarityRegressor",
    "SkipThoughtEncoder",
    "SpacyTokenizer",
    "UnigramOverlap",
    "VectorAlignment",
    "WordAlignment",
    "WordVectors",
    "datasets",
    "distill_vectors",
    "find_duplicates",
    "metrics",
    "partitioned",
    "plotting",
    "search",
    "similarity",
]

if TYPE_CHECKING:
    from sklearn_sts import datasets, metrics, partitioned, plotting
    from sklearn_sts._cloze.cosine import CosineClozeClassifier
    from sklearn_sts._cloze.neural import CNNClozeClassifier, RNNClozeClassifier
    from sklearn_sts._distillation.distill import distill_vectors
    from sklearn_sts._encoders.infersent import InferSentEncoder
    from sklearn_sts._encoders.pretrained import PretrainedEncoder
    from sklearn_sts._encoders.sif import SIFTransformer
    from sklearn_sts._encoders.skip_thoughts import SkipThoughtEncoder
    from sklearn_sts._features.cosine import PairCosine
    from sklearn_sts._features.cross_encoder import CrossEncoderScore
    from sklearn_sts._features.mismatch import LexicalMismatch
    from sklearn_sts._features.overlap import UnigramOverlap
    from sklearn_sts._features.pos_counts import MinMaxRatio, POSDifference
    from sklearn_sts._features.sense_alignment import ResnikSimilarity, WordAlignment
    from sklearn_sts._features.vector_alignment import VectorAlignment
    from sklearn_sts._predictors.cnn import CNNRegressor
    from sklearn_sts._predictors.nystroem import NystroemClassifier, NystroemRegressor
    from sklearn_sts._predictors.ready_made import similarity
    from sklearn_sts._predictors.supervised import ParaphraseClassifier, SimilarityRegressor
    from sklearn_sts._search.functions import find_duplicates, search
    from sklearn_sts._search.index import SimilarityIndex
    from sklearn_sts._text.spacy_tokenizer import SpacyTokenizer
    from sklearn_sts._vectors.word_vectors import WordVectors


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return importlib.import_module(f"{__name__}.{name}")
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
