"""The one reading of texts: their words, and the numbers, amounts, dates and times among them.

Kernels cut the words. Arrays then pick out the few phrases that may hold a quantity, and only
those reach the grammar, which remembers what it has read.
"""

import collections
import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._text import quantities as grammar
from sklearn_sts._text.folding import fold, fold_joined, unfold_spans
from sklearn_sts._text.hashing import Hashes, hash_words
from sklearn_sts._text.quantities import Found, Quantity, read_quantities
from sklearn_sts._text.splitting import (
    CODE,
    JOIN_CONTRACTIONS,
    NUMBER,
    SIGN,
    Places,
    Words,
    ranges,
    split,
)


# What a word can be to a quantity, from least to most.
_NOTHING, _FILLER, _COMPANION, _NUMERAL, _AMBIGUOUS = range(5)
# Roles are looked up by the top bits of a hash. A word that shares them only lengthens a phrase.
_ROLE_BITS = 17
_ROLE_SHIFT = np.uint64(64 - _ROLE_BITS)


class Reading(NamedTuple):
    """Texts as words, of which a whole quantity such as "minus five mg" is one.

    Word i is `joined[starts[i]:ends[i]]`, and text t has the words `offsets[t]:offsets[t + 1]`.
    Word `quantity_words[q]` says `quantities[q]`. Other numbers are bare digits, as they stand.
    """

    joined: str  # The texts as they were typed, each closed by a NUL character.
    starts: Places
    ends: Places
    kinds: NDArray[np.uint8]
    hashes: Hashes  # Of each folded word, or of a quantity's `form`.
    offsets: Places
    quantity_words: Places
    quantities: list[Quantity]


class Quantities(NamedTuple):
    """Text t has the quantities `offsets[t]:offsets[t + 1]`. Equal keys mean equal things."""

    offsets: Places
    number_keys: Hashes
    values: NDArray[np.float64]
    unit_keys: Hashes  # 0 where there is no unit.
    amount_keys: Hashes  # The same for "2 hours" and "120 minutes".


@functools.cache
def _roles() -> NDArray[np.uint8]:
    roles = np.zeros(1 << _ROLE_BITS, np.uint8)
    groups = grammar.FILLERS, grammar.COMPANIONS, grammar.NUMERALS, grammar.AMBIGUOUS
    for role, group in enumerate(groups, _FILLER):
        words = split(fold(group, strip_accents=False), len(group), JOIN_CONTRACTIONS)
        roles[words.hashes >> _ROLE_SHIFT] = role
    return roles


def _phrase_words(words: Words, *, bare_digits: bool) -> tuple[Places, Places]:
    """Return the first and the last word of each run that may hold a quantity."""
    roles = _roles().take((words.hashes >> _ROLE_SHIFT).view(np.int64))
    is_digits = words.kinds == NUMBER
    is_numeral = (roles >= _NUMERAL) | (words.kinds == CODE)
    in_phrase = (roles > _NOTHING) | is_numeral | is_digits
    if not bare_digits:
        has_companion = np.zeros(len(roles) + 2, np.bool_)
        has_companion[2:] = roles == _COMPANION
        has_companion[:-2] |= roles == _COMPANION
        is_digits &= has_companion[1:-1]
    numerals = np.flatnonzero(is_numeral | is_digits)
    if len(numerals) == 0:
        return numerals, numerals
    # The grammar must also see the words around "one", and both sides of "SF-16" or "two.txt".
    ambiguous = numerals[roles[numerals] == _AMBIGUOUS]
    in_phrase.put(ambiguous[:, np.newaxis] + [-2, -1, 1], True, mode="clip")
    touches = words.starts[1:] == words.ends[:-1]
    links = touches[:-1] & touches[1:] & (in_phrase & (words.kinds == SIGN))[1:-1]
    in_phrase[:-2] |= links
    in_phrase[2:] |= links
    is_cut = np.ones(len(roles) + 1, np.bool_)
    is_cut[1:-1] = in_phrase[1:] != in_phrase[:-1]
    is_cut[words.offsets] = True
    cuts = np.flatnonzero(is_cut)
    runs = np.unique(np.searchsorted(cuts, numerals, "right"))
    return cuts[runs - 1], cuts[runs] - 1


def _cut(texts: Sequence[str]) -> tuple[str, Words]:
    joined = "\0".join([*texts, ""])
    if joined.count("\0") != len(texts):  # Another invisible character keeps every place.
        joined = "\0".join([*(text.replace("\0", "\1") for text in texts), ""])
    return joined, split(fold_joined(joined, strip_accents=False), len(texts), JOIN_CONTRACTIONS)


def find_phrases(texts: Sequence[str], *, bare_digits: bool) -> dict[int, list[tuple[int, int]]]:
    """Return, by row, the spans that may hold a quantity. Digits alone are already in their form."""
    joined, words = _cut(texts)
    first_words, last_words = _phrase_words(words, bare_digits=bare_digits)
    if len(first_words) == 0:
        return {}
    starts, ends = unfold_spans(joined, words.starts[first_words], words.ends[last_words])
    rows = np.searchsorted(words.offsets, first_words, "right") - 1
    text_starts = np.cumsum(np.fromiter(map(len, ["", *texts]), np.int64))[rows] + rows
    phrases = collections.defaultdict(list)
    for row, start, end in np.column_stack(
        [rows, starts - text_starts, ends - text_starts]
    ).tolist():
        phrases[row].append((start, end))
    return phrases


def read_phrases(
    text: str, spans: Iterable[tuple[int, int]], *, loosely: bool = False
) -> list[Found]:
    """Return the quantities in some spans of a text."""
    return [
        (start + first, start + last, quantity)
        for start, end in spans
        for first, last, quantity in read_quantities(text[start:end], loosely)
    ]


def rewritten(
    text: str, found: list[Found], write: Callable[[Quantity], str] = attrgetter("form")
) -> str:
    """Write out each quantity that was found in a text, and leave the rest untouched."""
    stretches, done = [], 0
    for start, end, quantity in found:
        stretches += [text[done:start], write(quantity)]
        done = end
    return "".join(stretches) + text[done:]


def read(texts: Sequence[str]) -> Reading:
    """Read a chunk of texts."""
    joined, words = _cut(texts)
    starts, ends = unfold_spans(joined, words.starts, words.ends)
    first_words, last_words = _phrase_words(words, bare_digits=False)
    spans = zip(starts[first_words].tolist(), ends[last_words].tolist(), strict=True)
    found = read_phrases(joined, spans)
    opens, closes = (np.array([one[end] for one in found], np.int64) for end in (0, 1))
    firsts, lasts = np.searchsorted(starts, opens), np.searchsorted(starts, closes) - 1
    # A number that is only the start or the end of a run of kana stays inside that word.
    is_whole = (starts.take(firsts, mode="clip") == opens) & (ends[lasts] == closes)
    firsts, lasts = firsts[is_whole], lasts[is_whole]
    quantities = [quantity for _, _, quantity in itertools.compress(found, is_whole)]
    kinds, hashes = words.kinds, words.hashes
    ends[firsts], kinds[firsts] = ends[lasts], NUMBER
    hashes[firsts] = hash_words([quantity.form for quantity in quantities], strip_accents=False)
    merged = ranges(firsts + 1, lasts + 1)
    is_kept = np.ones(len(starts), np.bool_)
    is_kept[merged] = False
    offsets, firsts = (at - np.searchsorted(merged, at) for at in (words.offsets, firsts))
    kept = (array[is_kept] for array in (starts, ends, kinds, hashes))
    return Reading(joined, *kept, offsets, firsts, quantities)


def with_plain_numbers(texts: Sequence[str]) -> tuple[list[str], Quantities]:
    """Write each quantity of a chunk of texts in its one form, and leave the rest untouched."""
    plain, counts, quantities = list(texts), np.zeros(len(texts) + 1, np.int64), []
    for row, spans in find_phrases(texts, bare_digits=True).items():
        found = read_phrases(texts[row], spans)
        plain[row], counts[row + 1] = rewritten(texts[row], found), len(found)
        quantities += [quantity for _, _, quantity in found]
    names = [name for one in quantities for name in (one.number, one.unit, one.amount)]
    numbers, units, amounts = hash_words(names, strip_accents=False).reshape(-1, 3).T.copy()
    units[[not quantity.unit for quantity in quantities]] = 0
    values = np.array([quantity.value for quantity in quantities], np.float64)
    return plain, Quantities(np.cumsum(counts), numbers, values, units, amounts)
