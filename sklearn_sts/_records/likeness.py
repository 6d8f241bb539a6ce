"""How well each word of a cell is matched in another record, from 0 to 1."""

import operator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, Indel
from rapidfuzz.process import cpdist

from sklearn_sts._records.cells import CODE, NUMBER, TEXT, Strings
from sklearn_sts._records.records import Column, run_together
from sklearn_sts._text import names
from sklearn_sts._text.folding import Places, ranges
from sklearn_sts._vectors.lookup import offsets_of

_BY_WAY = np.zeros(names.SAME + 1)
_BY_WAY[[names.INITIAL, names.START, names.ABBREVIATION]] = 0.55, 0.65, 0.8
_BY_WAY[[names.SLIP, names.NICKNAME, names.NUMERAL, names.SAME]] = 0.8, 0.85, 1, 1
# For an amount that was rounded; a word within others or their initials; a code with one slip.
ROUNDED, _WITHIN, _NEAR_CODE = 0.98, 0.75, 0.6
# So many unmatched words of a cell are compared with those of the other.
_MOST_UNMATCHED = 12
_SHORT_NAME = 4


def spelt_alike(firsts: Any, seconds: Any, scorer: Any = Indel.normalized_similarity) -> Any:
    return cpdist(firsts, seconds, scorer=scorer).ravel()


def _of_words(column: Column, firsts: Places, seconds: Places) -> NDArray[np.float64]:
    a, b = column.vocabulary[firsts], column.vocabulary[seconds]
    alike = spelt_alike(a, b)
    likeness = np.clip(2.2 * (alike - 0.6), 0, 0.7)
    # The matcher takes far longer than this test of whether it could find anything.
    may_match = (alike >= 0.6) | (a.astype("U1") == b.astype("U1"))
    may_match |= column.is_listed[firsts] & column.is_listed[seconds]
    ways = np.zeros(len(a), np.uint8)
    ways[may_match] = names.ways_to_match(a[may_match], b[may_match])

    def both(rule: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return rule[firsts] & rule[seconds]

    # "Iran" is no slip for "Iraq", as each is well known, and "VII" does not start "VIII".
    is_slight = (ways == 0) | (ways == names.SLIP) & both(column.lengths <= 5)
    is_other = is_slight & both(column.is_number | (column.rarity < 0.75))
    is_other |= both(column.is_numeral) & (ways != names.NUMERAL)
    return np.where(is_other, 0.25, 1) * np.maximum(likeness, _BY_WAY[ways])


def _of_values(column: Column, firsts: Places, seconds: Places) -> NDArray[np.float64]:
    a, b = column.vocabulary[firsts], column.vocabulary[seconds]
    x, y = column.values[firsts], column.values[seconds]
    lengths = column.lengths[firsts], column.lengths[seconds]
    short, long, slips = np.minimum(*lengths), np.maximum(*lengths), spelt_alike(a, b, OSA.distance)
    by_slips = np.clip(1 - slips * np.maximum(2.5 / long, 0.25), 0, _NEAR_CODE)
    if column.kind == CODE:  # One may lack an area code, or a suffix.
        is_within = (slips == long - short) & (short >= 3)
        return np.maximum(by_slips, is_within * np.minimum(0.9, 0.2 + short / long))
    if column.kind == NUMBER:
        gaps = np.nan_to_num(np.abs(x - y) / (np.abs(x) + np.abs(y) + 1e-300), nan=1)
        near = 1 / (1 + 40 * gaps)
        is_rounded = np.any([(x.round(n) == y) | (y.round(n) == x) for n in range(7)], axis=0)
        for_amounts = np.where(is_rounded & (gaps < 5e-4), ROUNDED, 0.95 * near)
        # A whole number may be an id or a year, whose neighbour is another thing.
        for_ids = np.maximum(0.5 * near, by_slips * ((short == long) & (short >= 5)))
        return np.where((x % 1 > 0) | (y % 1 > 0), for_amounts, for_ids)
    is_swap = [one[:4] + one[7:10] + one[4:7] == other for one, other in zip(a, b, strict=True)]
    return np.fmax(np.maximum(by_slips, 0.8 * np.array(is_swap)), 0.9 / (1 + np.abs(x - y) / 3))


def _is_within(words: Strings, wholes: Strings) -> NDArray[np.bool_]:
    return np.fromiter(map(operator.contains, wholes.tolist(), words.tolist()), bool, len(words))


def match_words(column: Column, records: Places, letters: Strings) -> tuple[Places, Places, Any]:
    """Compare the first half of `records` with the second; `letters` has all the text of each.

    Return `column.places` for the pairs in which both cells are filled, and each word's likeness.
    """
    n_pairs = len(records) // 2
    owners, places = column.places(records, np.tile(column.sizes[records].reshape(2, -1).all(0), 2))
    words = column.words[places]
    if column.kind != TEXT:
        firsts, seconds = np.split(words, 2)
        likeness, differs = np.ones(len(firsts)), firsts != seconds
        likeness[differs] = _of_values(column, firsts[differs], seconds[differs])
        return owners, places, np.tile(likeness, 2)
    n_words, half = len(column.vocabulary), owners.searchsorted(n_pairs)
    keys, distinct = pd.factorize(owners % n_pairs * n_words + words)
    times = np.array(
        [np.bincount(side, minlength=len(distinct)) for side in np.split(keys, [half])]
    )
    is_in_both = (times.min(axis=0) > 0)[keys]
    likeness = is_in_both.astype(float)

    rest = np.flatnonzero(likeness == 0)
    counts = np.bincount(owners[rest], minlength=len(records))
    starts, counts = offsets_of(counts)[:-1], np.minimum(counts, _MOST_UNMATCHED)
    asked = rest[ranges(starts[:n_pairs], (starts + counts)[:n_pairs])]
    others = owners[asked] + n_pairs
    firsts = asked.repeat(counts[others])
    seconds = rest[ranges(starts[others], starts[others] + counts[others])]
    numbers, distinct = pd.factorize(words[firsts] * n_words + words[seconds])
    near = _of_words(column, *np.divmod(distinct, n_words))[numbers]
    np.maximum.at(likeness, np.append(firsts, seconds), np.tile(near, 2))

    # What is left may be run together with other words, stand in another column, or be initials.
    rest = np.flatnonzero(likeness < _WITHIN)
    spelt, lengths = column.vocabulary[words[rest]], column.lengths[words[rest]]
    own, others = owners[rest], (owners[rest] + n_pairs) % len(records)
    acronyms = run_together(column.initials[words[rest]], own, len(records))
    is_acronym = _is_within(spelt, acronyms[others]) & (lengths > 1)
    explained = np.bincount(others, lengths * is_acronym, len(records))[own] / np.bincount(own)[own]
    is_numeral = column.is_numeral[words[rest]]
    is_disputed = is_numeral & (np.bincount(own, is_numeral, len(records))[others] > 0)
    is_found = (
        is_acronym | _is_within(spelt, letters[records[others]]) & (lengths > 2) & ~is_disputed
    )
    likeness[rest] = np.maximum(likeness[rest], _WITHIN * np.clip(explained, is_found, 1))
    # In a short name, a word is matched only once: "Johnson & Johnson" is no "Johnson Controls".
    is_short = column.sizes[records].reshape(2, -1).max(axis=0)[owners % n_pairs] <= _SHORT_NAME
    is_repeated = (np.ptp(times, axis=0) > 0)[keys] & is_in_both & is_short
    likeness[is_repeated & pd.Index(owners * n_words + words).duplicated()] = 0
    return owners, places, likeness
