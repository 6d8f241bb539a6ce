"""The distinct records of two frames, as words, and how much each word says."""

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklearn_sts._records.cells import TEXT, Strings, kind_of, read_values
from sklearn_sts._text.folding import Places, ranges
from sklearn_sts._text.hashing import combine, hash_in_order, hash_words
from sklearn_sts._text.names import listed_forms, name_words
from sklearn_sts._text.terms import FUNCTION_TERMS
from sklearn_sts._vectors.lookup import offsets_of
from sklearn_sts._vectors.word_vectors import WordVectors

# People put these in a name or leave them out, as they please.
_IDLE_WORDS = FUNCTION_TERMS | set(
    "co company corp corporation inc incorporated ltd limited llc llp plc gmbh ag sa nv bv pty "
    "mr mrs ms miss dr prof".split()
)
_WEIGHT_OF_IDLE, _WEIGHT_OF_ASIDE = 0.25, 0.5
_SIGN_OF_NAME = re.compile(r"[+#](?<=[\w+].)(?!\w)")  # As in "C++", "C#" and "Galaxy S8+".
_SIGN_WORDS = {"+": " plus", "#": " sharp"}
# Counts in the frames make up to this share of a word's weight, and half of it in so few records.
_SHARE_OF_COUNTS, _FEW_RECORDS = 0.7, 50
_CELLS_TO_TELL_KIND, _MOST_WORDS = 100, 200


def run_together(strings: Strings, owners: Places, n_owners: int) -> Strings:
    """Join the successive strings of each owner."""
    wholes, firsts = np.full(n_owners, "", object), np.flatnonzero(np.diff(owners, prepend=-1))
    wholes[owners[firsts]] = np.add.reduceat(strings, firsts)
    return wholes


def _rarity_in_english(words: list[str]) -> NDArray[np.float64]:
    """Return about 0 for a word as common as "the", and 1 for one as rare as "Globex"."""
    table: Any = WordVectors.load("builtin")
    pieces = table.lookup.tokenize(words)
    nats = np.append(np.log(table.counts.sum() / (table.counts + 1)), 20)
    owners = np.repeat(np.arange(len(words)), np.diff(pieces.offsets))
    return np.clip(
        np.bincount(owners, nats.take(pieces.ids, mode="clip"), len(words)) / 10 - 0.5, 0.05, 1
    )


class Column:
    """Record r has the cell `c = cells[r]`, with the words `words[offsets[c]:offsets[c + 1]]`.

    A code, a number or a date is one word. Only the first `n_known` records are counted.
    """

    def __init__(self, texts: Strings, cells: Places, n_known: int) -> None:
        self.texts, self.cells = texts, cells
        known = texts[: cells[:n_known].max(initial=-1) + 1]
        examples = list(
            filter(None, map(str.strip, known[:: 1 + len(known) // _CELLS_TO_TELL_KIND]))
        )
        self.kind = kind_of(examples)
        if self.kind == TEXT:
            self._read_text()
        else:
            self._read_values(examples)
        self.hashes = hash_words(self.vocabulary.tolist(), strip_accents=False)
        self.forms = hash_in_order(self.hashes[self.words, None], self.offsets)[cells]
        self.sizes = np.minimum(np.diff(self.offsets), _MOST_WORDS)[cells]
        places = self.places(np.arange(n_known))[1]
        self.counts = np.bincount(self.words[places], minlength=len(self.vocabulary))
        self.n_filled = n_filled = np.count_nonzero(self.sizes[:n_known])
        # How surprising it is that a second record holds a word.
        self.nats = np.log((n_filled + 2) / np.clip(self.counts - 1, 1, n_filled + 1))
        share = _SHARE_OF_COUNTS * n_filled / (n_filled + _FEW_RECORDS)
        weights = share * self.nats / np.log(n_filled + 2) + (1 - share) * self.rarity
        weights = np.where(self.is_idle, _WEIGHT_OF_IDLE * weights, weights)[self.words]
        self.weights = np.where(self.is_aside, _WEIGHT_OF_ASIDE * weights, weights)
        self.mean_weight = self.weights[places].sum() / max(n_filled, 1)

    def _each(self, function: Callable[[str], Any], dtype: type = bool) -> NDArray[Any]:
        return np.fromiter(map(function, self.vocabulary.tolist()), dtype)

    def _read_text(self) -> None:
        texts = [
            _SIGN_OF_NAME.sub(lambda sign: _SIGN_WORDS[sign[0]], text)
            if "+" in text or "#" in text
            else text
            for text in self.texts.tolist()
        ]
        self.offsets, self.words, vocabulary, self.is_aside = name_words(texts)
        self.vocabulary, self.rarity = np.array(vocabulary, object), _rarity_in_english(vocabulary)
        self.lengths, self.is_idle = self._each(len, int), self._each(_IDLE_WORDS.__contains__)
        self.is_listed = self._each(listed_forms().__contains__)
        # A numeral, a code or a letter tells the things of one series apart.
        is_letters = self._each(str.isalpha)
        self.is_numeral = self._each(str.isdecimal) | self.is_listed & self._each(
            set("ivxl").issuperset
        )
        self.is_number = self.is_numeral | ~is_letters | (self.lengths == 1)
        has_initial = is_letters & ~self._each(FUNCTION_TERMS.__contains__)
        self.initials = np.where(has_initial, self.vocabulary.astype("U1"), "").astype(object)
        owners = np.repeat(np.arange(len(texts)), np.diff(self.offsets))
        self.letters = run_together(self.vocabulary[self.words], owners, len(texts))

    def _read_values(self, examples: list[str]) -> None:
        self.letters, values = read_values(self.texts.tolist(), self.kind, examples)
        is_filled = self.letters != ""
        self.offsets = offsets_of(is_filled)
        self.words, self.vocabulary = pd.factorize(self.letters[is_filled])
        self.lengths, self.values = self._each(len, int), np.empty(len(self.vocabulary))
        self.values[self.words] = values[is_filled]
        self.rarity = np.minimum(self.lengths / 6, 1)
        self.is_idle = self.is_number = np.zeros(len(self.vocabulary), bool)
        self.is_aside = np.zeros(len(self.words), bool)

    def places(self, records: Places, is_read: Any = True) -> tuple[Places, Places]:
        """Return, for each word of some records, which of them has it, and its place in `words`."""
        starts, sizes = self.offsets[self.cells[records]], self.sizes[records] * is_read
        return np.repeat(np.arange(len(records)), sizes), ranges(starts, starts + sizes)


class Records:
    """The distinct rows of the right frame, then those of a sample of the left, then the others.

    A row is an array of strings. The first names its block, outside which it matches nothing.
    All that is learned of the left comes from the sample, so it is the same in any partition.
    """

    def __init__(self, right: Strings, sample: Strings, left: Strings) -> None:
        sides = zip(right.T, sample.T, left.T, strict=True)
        (blocks, names), *columns = [pd.factorize(np.concatenate(cells)) for cells in sides]
        numbers = blocks
        for cells, texts in columns:
            numbers = pd.factorize(numbers * len(texts) + cells)[0]
        firsts = np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))
        ends = [len(right), len(right) + len(sample)]
        self.right, self.sample, self.left = np.split(numbers, ends)  # The record of each row.
        self.n_right, self.n_known = firsts.searchsorted(ends)
        self.columns = [Column(texts, cells[firsts], self.n_known) for cells, texts in columns]
        self.has_text = any(column.kind == TEXT for column in self.columns)
        self.keys = "record" if len(columns) > 1 else "name" if self.has_text else "value"
        self.blocks = pd.util.hash_array(names)[blocks[firsts]]
        self.forms: Any = functools.reduce(combine, (column.forms for column in self.columns))
        self.sizes = sum(column.sizes for column in self.columns) * (names != "")[blocks[firsts]]

    def texts(self, records: Places) -> list[str]:
        """Return each record as one text."""
        cells = [column.texts[column.cells[records]] for column in self.columns]
        return [" ".join(filter(None, row)) for row in zip(*cells, strict=True)]
