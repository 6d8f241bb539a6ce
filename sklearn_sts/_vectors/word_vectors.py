"""The public table of word vectors."""

import functools
import hashlib
import os
from collections.abc import Iterable
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sklearn_sts._core.paths import FileVersion, StrPath
from sklearn_sts._core.persistence import FORMAT_VERSION, PickledByPublicName, check_format_version
from sklearn_sts._core.validation import check_choice
from sklearn_sts._vectors import sources
from sklearn_sts._vectors.arrays import VectorArrays, make_table, quantized
from sklearn_sts._vectors.lookup import COMPILED_SCHEMES, WORDS
from sklearn_sts._vectors.pooling import UNKNOWN_BUCKETS, Floats, Pooler
from sklearn_sts._vectors.schemes import Lookup, make_lookup

# Enough for a steady median, and few enough to leave most of a memory map unread.
_ROWS_TO_SAMPLE = 1000


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


class WordVectors(metaclass=PickledByPublicName):
    """An immutable table of word or subword vectors.

    Look-ups ignore letter case and the form in which accents are typed. Where entries
    differ only in these, one in lower case wins, and otherwise the first. A table that is
    loaded with a tokeniser of its own, as a model2vec model is, follows that tokeniser.

    Parameters
    ----------
    words : sequence of str
        One entry per row.
    matrix : array-like of shape (n_words, n_features)
        The vectors. They are copied as float32.
    counts : array-like of shape (n_words,), default=None
        How often each entry occurs in typical text: the table's default for SIF weights.
    tokenization : str, default="words"
        How text maps to entries:

        - "words" looks up whole words.
        - "wordpiece" splits other words into pieces, of which all but the first start with
          "##", as BERT does. Latin accents are dropped, except from words of one syllable
          or up to three letters: "café" is "cafe", but "año" is not "ano".
        - "accented-wordpiece" does the same, and keeps all accents.
        - "everyday-wordpiece" is "wordpiece" that also reads "1,000" as "1000". Where the
          table has the entry, it reads "two" as "2" (but "one" as a word), "Wi-Fi" as
          "wifi", and an emoji of several characters as one word.

    Attributes
    ----------
    arrays : named tuple
        The read-only arrays as they are stored: ``vocabulary``, ``rows``, ``scales`` and
        ``counts``, with the name of the tokenisation in ``scheme``.

    See Also
    --------
    SIFTransformer : Encodes texts as weighted means of these vectors.
    distill_vectors : Learns a table from a slower encoder.

    Examples
    --------
    >>> from sklearn_sts import WordVectors
    >>> vectors = WordVectors(["cat", "dog"], [[1, 0], [0, 2]])
    >>> vectors["Dog"]
    array([0., 2.], dtype=float32)
    >>> WordVectors.load("builtin").n_features
    256
    """

    arrays: VectorArrays

    def __init__(
        self,
        words: Iterable[str],
        matrix: ArrayLike,
        *,
        counts: ArrayLike | None = None,
        tokenization: str = WORDS,
    ) -> None:
        check_choice(tokenization, "tokenization", COMPILED_SCHEMES)
        self._adopt(make_table(words, np.array(matrix, dtype=np.float32), counts, tokenization))

    def _adopt(self, table: VectorArrays) -> Self:
        fields: list[Any] = [
            _read_only(item) if isinstance(item, np.ndarray) else item for item in table
        ]
        vars(self)["arrays"] = VectorArrays(*fields)
        return self

    @classmethod
    def from_arrays(cls, arrays: VectorArrays) -> Self:
        """Wrap stored arrays without copying or checking them.

        Parameters
        ----------
        arrays : named tuple
            Another table's `arrays`, perhaps with some fields changed by ``_replace``.

        Returns
        -------
        WordVectors
            A table that shares their memory.
        """
        return cls.__new__(cls)._adopt(arrays)

    @staticmethod
    def load(source: Any) -> "WordVectors":
        """Load vectors from a file, a name or another library.

        Parameters
        ----------
        source : str, path, gensim KeyedVectors or WordVectors
            "builtin"; a file written by `save`; a GloVe, Paragram, fastText or word2vec
            text file, or a word2vec ``.bin`` file (each plain, ``.gz`` or ``.zip``);
            a spaCy pipeline's name; or a model2vec folder or Hub name. A large file is
            parsed once and then memory-mapped from the cache folder.

        Returns
        -------
        WordVectors
            The table.
        """
        if isinstance(source, WordVectors):
            return source
        if isinstance(source, str | os.PathLike):
            return _open_shared(sources.locate(source))
        if hasattr(source, "index_to_key"):
            return WordVectors.from_arrays(sources.from_gensim(source))
        raise TypeError(
            "Expected a path, a name, WordVectors or gensim KeyedVectors, "
            f"got {type(source).__name__}."
        )

    def save(self, path: StrPath) -> None:
        """Write one safetensors file, which holds no pickle and opens by memory map.

        Parameters
        ----------
        path : str or path
            The file to write, which `load` opens.
        """
        self.arrays.save(path)

    def quantize(self) -> "WordVectors":
        """Round the vectors to 8 bits per value.

        Returns
        -------
        WordVectors
            A copy that is a quarter of the size, and faster.
        """
        rows, scales = quantized(self.matrix)
        return self.from_arrays(self.arrays._replace(rows=rows, scales=scales))

    @functools.cached_property
    def words(self) -> tuple[str, ...]:
        """The entries, in row order."""
        return tuple(self.arrays.vocabulary.tobytes().decode().split("\0")[:-1])

    @property
    def matrix(self) -> Floats:
        """The read-only vectors, of shape (n_words, n_features)."""
        rows = self.arrays.rows
        return rows if rows.dtype == np.float32 else _read_only(rows * self.arrays.scales[:, None])

    @property
    def counts(self) -> NDArray[np.float64] | None:
        """The count of each entry, if the table has counts."""
        return self.arrays.counts

    @property
    def n_features(self) -> int:
        """The length of each vector."""
        return int(self.arrays.rows.shape[1])

    def tokenize(self, text: str) -> list[str | None]:
        """Show how the table reads a text.

        Parameters
        ----------
        text : str
            One text.

        Returns
        -------
        list of str or None
            The entries that it maps to, with None for each unknown word.
        """
        ids = self.lookup.tokenize([text]).ids
        return [self.words[row] if row < len(self) else None for row in ids]

    @functools.cached_property
    def lookup(self) -> Lookup:
        """The tokeniser for many texts: ``lookup.tokenize(texts)`` gives row numbers and offsets.

        A number past the last row stands for an unknown word, and depends only on its spelling.
        """
        table = self.arrays
        return make_lookup(table.vocabulary.tobytes().decode(), len(self), table.scheme)

    @functools.cached_property
    def typical_value(self) -> float:
        """The size of each value in an unknown word's vector: it matches a typical row."""
        sample = slice(None, None, 1 + len(self) // _ROWS_TO_SAMPLE)
        rows = self.arrays.rows[sample] * self.arrays.scales[sample, None].astype(np.float64)
        return float(np.median(np.sqrt(np.mean(rows**2, axis=1))))

    def pooler(self, weights: ArrayLike = 1.0) -> Pooler:
        """Return a function from the output of ``lookup.tokenize`` to each text's weighted mean.

        Parameters
        ----------
        weights : float or array-like, default=1.0
            One weight for all tokens, or one for each row and then one for each of the 65,536
            buckets that unknown words share, as in ``SIFTransformer.weights_``.

        Returns
        -------
        callable
            It returns float32 of shape (n_texts, n_features).
        """
        scales = np.concatenate([self.arrays.scales, np.full(UNKNOWN_BUCKETS, self.typical_value)])
        return Pooler(self.arrays.rows, (scales * weights).astype(np.float32))

    def _row(self, word: str) -> int | None:
        ids = self.lookup.resolve([[word]]).ids
        return int(ids[0]) if len(ids) == 1 and ids[0] < len(self) else None

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._row(word) is not None

    def __getitem__(self, word: str) -> Floats:
        row = self._row(word) if isinstance(word, str) else None
        if row is None:
            raise KeyError(word)
        return np.asarray(self.arrays.rows[row] * self.arrays.scales[row], dtype=np.float32)

    def __iter__(self) -> Any:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.arrays.rows)

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self):,} entries, {self.n_features} dimensions>"

    def __hash__(self) -> int:
        # A sample is enough to tell tables apart, and leaves a memory map unread.
        sample = self.arrays.rows[:: 1 + len(self) // _ROWS_TO_SAMPLE][:64]
        return int.from_bytes(hashlib.sha256(sample.tobytes()).digest()[:7]) + len(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, WordVectors):
            return NotImplemented
        return self is other or all(map(np.array_equal, self.arrays, other.arrays))  # type: ignore[arg-type]

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError("WordVectors is immutable; build a new one.")

    def __sklearn_clone__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {**self.arrays._asdict(), "_format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format_version(state["_format_version"], "This WordVectors")
        self._adopt(VectorArrays(*(state[name] for name in VectorArrays._fields)))


@functools.lru_cache(maxsize=4)
def _open_shared(file: FileVersion) -> WordVectors:
    """Share one table, and so one index, among all the fits of a search."""
    return WordVectors.from_arrays(sources.open_table(file))
