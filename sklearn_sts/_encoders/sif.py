"""Smooth inverse frequency sentence embeddings."""

import collections
import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_scalar

from sklearn_sts._core.batching import spans
from sklearn_sts._core.threads import map_chunks, text_chunks
from sklearn_sts._core.validation import Texts, check_choice, check_flat_texts, check_texts
from sklearn_sts._encoders.base import Encoder
from sklearn_sts._encoders.common_components import Moments, common_components
from sklearn_sts._text.spacy_tokenizer import (
    SpacyTokenizer,
    check_pipeline_version,
    pipeline_version,
)
from sklearn_sts._text.splitting import is_punctuation
from sklearn_sts._text.words import plain_words
from sklearn_sts._vectors.frequencies import (
    DEFAULT_A,
    Frequencies,
    count_buckets,
    fixed_frequencies,
    sif_weights,
    usif_weights,
)
from sklearn_sts._vectors.lookup import Tokens
from sklearn_sts._vectors.pooling import (
    UNKNOWN_BUCKETS,
    Floats,
    Pooler,
    frequency_buckets,
    normalize_rows,
    remove_components,
)
from sklearn_sts._vectors.word_vectors import WordVectors

# Fitting holds the vectors of one block at a time: 50 MB, with the built-in table.
_TEXTS_PER_BLOCK = 16_384


def _blocks(items: Any) -> Iterable[Any]:
    return (items[rows] for rows in spans(0, len(items), _TEXTS_PER_BLOCK))


def _summed_moments(blocks: Iterable[Floats]) -> Moments:
    return functools.reduce(Moments.merge, map(Moments.of, blocks))


@dataclass(eq=False, repr=False)
class SIFTransformer(Encoder):
    """Encode a text as the weighted mean of its word vectors, less what all texts share.

    Parameters
    ----------
    vectors : str, path, WordVectors or gensim KeyedVectors, default="builtin"
        Anything that `WordVectors.load` accepts. The built-in vectors are English.
    weighting : {"sif", "usif", "uniform"}, default="sif"
        "sif" weights a word by ``a / (a + p(word))``. "usif" derives its own `a`, and
        removes each component in proportion to its squared singular value.
        "uniform" is the plain mean.
    a : float, default=1e-3
        Smaller values give frequent words less weight.
    n_components : int or "auto", default="auto"
        How many top singular vectors of the uncentred training vectors to remove. "auto"
        removes one (five for "usif") if the texts are many and varied and share it, and
        otherwise none. A number is refused if the texts are too few or too alike for it.
    frequencies : {"auto", "corpus"}, path or mapping, default="auto"
        Where ``p(word)`` comes from. "auto" is the table's own counts, or English word
        frequencies if it has none. "corpus" counts the training texts. A file holds
        lines of a word and its count.
    tokenizer : callable, default=None
        A function from a text to its words, such as `SpacyTokenizer`. None is the table's
        own tokeniser, which is much the fastest.
    unknown : {"hash", "skip"}, default="hash"
        "hash" gives each unknown word a fixed random vector, so that it matches only
        itself. "skip" ignores it, as the published methods do.
    normalize : bool, default=True
        Scale each vector to unit length, which suits classifiers and clustering and leaves
        cosines as they are. False gives the paper's formula. A blank text gets zeros.

    Attributes
    ----------
    vectors_ : WordVectors
        The table, which is saved with the model.
    weights_ : ndarray of shape (len(vectors_) + 65536,)
        The weight of each entry, and then of each bucket that unknown words share.
    components_ : ndarray of shape (n_removed, n_features_out_)
        The directions removed.
    component_weights_ : ndarray of shape (n_removed,)
        The share of each that is removed.
    n_features_out_ : int
        The length of each sentence vector.

    See Also
    --------
    WordVectors : The table of word vectors.
    PairCosine : The cosine between the vectors of two texts.
    distill_vectors : Learns a table for your own domain or language.

    References
    ----------
    Arora, Liang and Ma (2017), "A simple but tough-to-beat baseline for sentence
    embeddings". Ethayarajh (2018), "Unsupervised random walk sentence embeddings".

    Examples
    --------
    >>> from sklearn_sts import SIFTransformer
    >>> encoder = SIFTransformer().fit(["A cat sleeps.", "Stocks fell today."])
    >>> encoder.transform(["A kitten is napping."]).shape
    (1, 256)
    >>> encoder.transform([("A cat sleeps.", "A kitten is napping.")]).shape
    (1, 2, 256)
    """

    vectors: Any = "builtin"
    _: KW_ONLY
    weighting: str = "sif"
    a: float = DEFAULT_A
    n_components: int | str = "auto"
    frequencies: Any = "auto"
    tokenizer: Callable[[str], Sequence[str]] | None = None
    unknown: str = "hash"
    normalize: bool = True

    def _upgrade_from_v1(self, state: dict[str, Any]) -> dict[str, Any]:
        return {**state, "normalize": False}

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Learn from one more batch of texts, in bounded memory.

        The result equals that of `fit` on all the batches. With ``frequencies="corpus"``
        the weights do, but each batch shapes the components under the counts seen so far.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n,) or (n, k)
            Texts, or groups of texts such as pairs.
        y : None, default=None
            Ignored.

        Returns
        -------
        self
            The fitted encoder.
        """
        if self.__sklearn_is_fitted__():
            texts = check_texts(X)
        else:
            texts = self._start_fit(X)
            self._load_resources()
        self._update_weights(texts.flat)
        self._update_components(lambda: self._moments(texts.flat), strict=False)
        return self

    def fit_partitions(self, first_row: Any, add_up: Callable[..., Any]) -> Self:
        """Fit on texts that are held elsewhere; `partitioned.fit` does this for Dask.

        Parameters
        ----------
        first_row : list, array or frame of str, of shape (1,) or (1, k)
            One row of the texts, which shows their shape.
        add_up : callable
            ``add_up(measure, merge, encoder)`` must call ``measure(encoder, texts)`` on the flat
            list of each partition's texts, and combine the results two at a time with `merge`.

        Returns
        -------
        self
            The encoder, as `fit` on all the texts would leave it.
        """
        self._start_fit(first_row)
        self._load_resources()
        if isinstance(self.frequencies, str) and self.frequencies == "corpus":
            self.counts_: NDArray[np.int64] = add_up(SIFTransformer._count, np.add, self)
        self._update_weights([])  # No texts are left to count.
        self._update_components(lambda: add_up(SIFTransformer._moments, Moments.merge, self))
        return self

    def token_weights(self, text: str) -> list[tuple[str | None, float]]:
        """Show how much each token of a text counts.

        Parameters
        ----------
        text : str
            The text.

        Returns
        -------
        list of (str or None, float)
            Each token's entry in the table, or None for an unknown word, with its weight.
        """
        self._check_fitted("n_features_out_")
        table, ids = self.vectors_, self._tokenize(check_flat_texts([text], "text")).ids
        is_used = (ids < len(table)) | (self.unknown != "skip")
        weights = self.weights_[frequency_buckets(ids, len(table))] * is_used
        entries = [table.words[row] if row < len(table) else None for row in ids]
        return list(zip(entries, weights.tolist(), strict=True))

    def coverage(self, X: Any) -> float:
        """Measure how well the table suits some texts.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n,) or (n, k)
            The texts.

        Returns
        -------
        float
            The share of their words that are entries of the table, or 1 if they have no words.
            A word that must be built from pieces is not an entry, and punctuation is no word.
        """
        self._check_fitted("n_features_out_")
        counts: collections.Counter[str] = collections.Counter()
        for block in _blocks(check_texts(X).flat):
            if self.tokenizer is None:
                counts.update(plain_words(block))
            else:
                counts.update(itertools.chain.from_iterable(self._split(block)))
        words = {word: count for word, count in counts.items() if not is_punctuation(word)}
        n_known = sum(count for word, count in words.items() if word in self.vectors_)
        return n_known / sum(words.values()) if words else 1.0

    def fit_texts(self, texts: list[str], y: Any) -> None:
        """Load the table, and learn the weights and the components; `fit` calls this."""
        self._load_resources()
        self._update_weights(texts)
        self._update_components(lambda: self._moments(texts))

    def encode_texts(self, texts: list[str]) -> Floats:
        """Return one vector for each text of a list; `transform` calls this."""
        return self._vectors(texts, finish=True)

    def _fit_encode(self, texts: Texts, y: Any) -> Floats:
        if type(self).encode_texts is not SIFTransformer.encode_texts or (
            type(self).fit_texts is not SIFTransformer.fit_texts
        ):
            return super()._fit_encode(texts, y)  # This shortcut would bypass a subclass's hooks.
        self._load_resources()
        self._update_weights(texts.flat)
        vectors = self._vectors(texts.flat, finish=False)
        self._update_components(lambda: _summed_moments(_blocks(vectors)))
        self._finish(vectors)
        return vectors

    def _load_resources(self) -> None:
        check_choice(self.weighting, "weighting", ["sif", "usif", "uniform"])
        check_choice(self.unknown, "unknown", ["hash", "skip"])
        check_choice(self.normalize, "normalize", [True, False])
        check_scalar(self.a, "a", Real, min_val=0, max_val=1e300, include_boundaries="neither")
        if isinstance(self.n_components, str):
            check_choice(self.n_components, "n_components", ["auto"])
        else:
            check_scalar(self.n_components, "n_components", Integral, min_val=0)
        if self.tokenizer is not None and not callable(self.tokenizer):
            raise TypeError(f"tokenizer must be callable or None, got {self.tokenizer!r}.")
        self.vectors_ = WordVectors.load(self.vectors)
        if isinstance(self.tokenizer, SpacyTokenizer):
            self.tokenizer_version_ = pipeline_version(self.tokenizer.model)

    def _update_weights(self, texts: list[str]) -> None:
        counts_texts = isinstance(self.frequencies, str) and self.frequencies == "corpus"
        if hasattr(self, "weights_") and not counts_texts:
            return
        if counts_texts:
            self.counts_ = getattr(self, "counts_", 0) + self._count(texts)
            frequencies = Frequencies.from_counts(self.counts_)
        elif self.weighting != "uniform":
            frequencies = fixed_frequencies(self.frequencies, self.vectors_)
        if self.weighting == "uniform":
            weights = np.ones(len(self.vectors_) + UNKNOWN_BUCKETS)
        elif self.weighting == "sif":
            weights = sif_weights(frequencies, self.a)
        else:
            weights = usif_weights(frequencies)
        self.weights_ = weights.astype(np.float32)
        self.__dict__.pop("_pool", None)

    def _update_components(self, measure: Callable[[], Moments], *, strict: bool = True) -> None:
        n_features = self.vectors_.n_features
        self.components_ = np.empty((0, n_features), dtype=np.float32)
        self.component_weights_ = np.empty(0, dtype=np.float32)
        if self.n_components != 0:
            moments = measure()
            if hasattr(self, "moments_"):
                moments = moments.merge(Moments(*self.moments_))
            self.moments_: tuple[Any, ...] = tuple(moments)
            self.components_, self.component_weights_ = common_components(
                moments, self.n_components, usif=self.weighting == "usif", strict=strict
            )
        self.n_features_out_ = n_features

    def _moments(self, texts: list[str]) -> Moments:
        return _summed_moments(
            self._vectors(block, finish=False) for block in _blocks(texts or [""])
        )

    @functools.cached_property
    def _pool(self) -> Pooler:
        return self.vectors_.pooler(self.weights_)

    def _split(self, texts: list[str]) -> list[Sequence[str]]:
        if isinstance(self.tokenizer, SpacyTokenizer):
            check_pipeline_version(self.tokenizer.model, self.tokenizer_version_)
            return list(self.tokenizer.pipe(texts))
        assert self.tokenizer is not None
        split = [self.tokenizer(text) for text in texts]
        if any(isinstance(words, str) for words in split):
            raise TypeError("tokenizer must return a list of words, not a string.")
        return [list(words) for words in split]

    def _tokenize(self, texts: list[str]) -> Tokens:
        lookup = self.vectors_.lookup
        return (
            lookup.tokenize(texts) if self.tokenizer is None else lookup.resolve(self._split(texts))
        )

    def _count(self, texts: list[str]) -> NDArray[np.int64]:
        counts = np.zeros(len(self.vectors_) + UNKNOWN_BUCKETS, dtype=np.int64)
        for block in _blocks(texts):
            counts += count_buckets(self._tokenize(block), len(self.vectors_))
        return counts

    def _finish(self, means: Floats) -> None:
        """Turn weighted means into the final vectors, in place."""
        if len(self.components_) > 0:
            remove_components(means, self.components_, self.component_weights_)
        if self.normalize:
            normalize_rows(means)

    def _fill(self, out: Floats, texts: list[str], finish: bool) -> None:
        tokens = self._tokenize(texts)
        if self.unknown == "skip":
            tokens = tokens.select(tokens.ids < len(self.vectors_))
        self._pool(tokens, out)
        if finish:
            self._finish(out)

    def _vectors(self, texts: list[str], *, finish: bool) -> Floats:
        out = np.empty((len(texts), self._pool.rows.shape[1]), np.float32)
        if len(texts) == 1:  # Cutting one sentence into chunks would rival the cost of encoding it.
            self._fill(out, texts, finish)
        else:
            # A user's tokeniser may not be thread-safe, and would hold the GIL anyway.
            map_chunks(
                lambda rows: self._fill(out[rows], texts[rows], finish),
                text_chunks(texts),
                parallel=self.tokenizer is None,
            )
        return out
