"""What the InferSent and skip-thought encoders share."""

import functools
from abc import abstractmethod
from typing import Any

import numpy as np

from sklearn_sts._baselines.sequences import Sequences, check_text_lengths, input_weights
from sklearn_sts._core.batching import distinct
from sklearn_sts._core.extras import require
from sklearn_sts._core.validation import Texts
from sklearn_sts._encoders.base import Encoder
from sklearn_sts._neural.base import NeuralEstimator
from sklearn_sts._vectors.pooling import Floats
from sklearn_sts._vectors.word_vectors import WordVectors

# About 9,000 words. PyTorch reads a text in one call, which Ctrl-C cannot interrupt.
_MAX_CHARACTERS = 50_000


def treebank_tokens(text: str) -> list[str]:
    """Split one sentence as the published models were trained to expect, keeping its case."""
    return list(require("nltk").word_tokenize(text, preserve_line=True))


class RecurrentEncoder(Encoder, NeuralEstimator):
    """Reads texts with a network that was trained here, or with published weights."""

    vectors: Any
    vectors_: WordVectors
    # None for published weights, which take vectors as they are and words as they are spelled.
    input_weights_: Floats | None

    @abstractmethod
    def _published_sequences(self, texts: list[str]) -> Sequences:
        """Look texts up as the authors' code does."""

    @functools.cached_property
    def _exact_rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.vectors_.words)}

    def _rows_of(self, token: str) -> list[int]:
        """Find a token as it is spelled or, failing that, the known words that it is made of."""
        if token in self._exact_rows:
            return [self._exact_rows[token]]
        # Only a text's last full stop has been split off. The table holds abbreviations whole.
        if (word := token.rstrip(".")) and word != token:
            return self._rows_of(word) + self._rows_of(token[len(word) :])
        # Some tables, such as those from spaCy, keep one case of each word.
        return [self._exact_rows[entry] for entry in self.vectors_.tokenize(token) if entry]

    def _training_sequences(self, texts: Texts) -> Sequences:
        """Load the word vectors to train on, and look the texts up."""
        check_text_lengths(texts.flat, texts.width, _MAX_CHARACTERS)
        self.vectors_ = WordVectors.load(self.vectors)
        self.input_weights_ = input_weights(self.vectors_)
        return self._sequences(texts.flat)

    def _sequences(self, texts: list[str]) -> Sequences:
        if self.input_weights_ is None:
            return self._published_sequences(texts)
        return Sequences.from_texts(texts, self.vectors_, self.input_weights_)

    def encode_texts(self, texts: list[str]) -> Floats:
        """Return one vector for each of a flat list of texts; an empty text's is zero."""
        check_text_lengths(texts, None, _MAX_CHARACTERS)
        unique, inverse = distinct(texts)
        out = np.empty((len(unique), self.n_features_out_), dtype=np.float32)
        self._infer_rows("embed", lambda block: self._sequences(unique[block]).inputs(), out)
        return out if len(unique) == len(texts) else out[inverse]
