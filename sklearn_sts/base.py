"""The classes to inherit from, for a new encoder or a new pair feature."""

from sklearn_sts._analysis.view import AnalysedText
from sklearn_sts._encoders.base import Encoder
from sklearn_sts._features.base import PairFeature

__all__ = ["AnalysedText", "Encoder", "PairFeature"]
