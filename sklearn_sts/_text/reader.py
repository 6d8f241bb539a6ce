"""The one reading of texts: their words, and the numbers, amounts, dates and times among them.

A kernel cuts the words and picks out the few phrases that may hold a quantity, and only
those reach the grammar, whose answers are remembered.
"""

import functools
import itertools
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._text.folding import Places, fold_joined, ranges, unfold_spans
from sklearn_sts._text.hashing import Hashes, hash_words
from sklearn_sts._text.quantities import Found, Quantity, read_quantities
from sklearn_sts._text.splitting import NUMBER
from sklearn_sts._text.words import Words, split

# A longer phrase, such as a row of measurements, seldom comes twice, and would fill the memory.
_LONGEST_REMEMBERED = 60
_recall_quantities = functools.lru_cache(maxsize=1 << 16)(read_quantities)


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


def _cut(texts: Sequence[str], loosely: bool = False) -> tuple[str, Words]:
    joined = "\0".join([*texts, ""])
    if joined.count("\0") != len(texts):  # Another invisible character keeps every place.
        joined = "\0".join([*(text.replace("\0", "\1") for text in texts), ""])
    return joined, split(fold_joined(joined, strip_accents=False), len(texts), loosely=loosely)


def _read_phrase(phrase: str) -> tuple[Found, ...]:
    reader = _recall_quantities if len(phrase) <= _LONGEST_REMEMBERED else read_quantities
    return reader(phrase)


def find_quantities(texts: Sequence[str]) -> dict[int, list[Found]]:
    """Return the quantities of each row that has any."""
    joined, words = _cut(texts)
    rows, firsts, lasts, _ = words.phrases.T
    if len(rows) == 0:
        return {}
    spans = np.array(unfold_spans(joined, words.starts[firsts], words.ends[lasts]))
    spans -= np.cumsum(np.fromiter(map(len, ["", *texts]), np.int64))[rows] + rows
    found: dict[int, list[Found]] = {}
    for row, start, end in zip(rows.tolist(), *spans.tolist(), strict=True):
        for first, last, quantity in _read_phrase(texts[row][start:end]):
            found.setdefault(row, []).append((start + first, start + last, quantity))
    return found


def rewritten(
    text: str, found: list[Found], write: Callable[[Quantity], str] = attrgetter("form")
) -> str:
    """Write out each quantity that was found in a text, and leave the rest untouched."""
    stretches, done = [], 0
    for start, end, quantity in found:
        stretches += [text[done:start], write(quantity)]
        done = end
    return "".join(stretches) + text[done:]


def _loose_form(phrase: str) -> str:
    return rewritten(phrase, list(read_quantities(phrase, loosely=True)))


_recall_loose_form = functools.lru_cache(maxsize=1 << 16)(_loose_form)


def with_loose_numbers(texts: Sequence[str]) -> str:
    """Close each text with a NUL character, and write whatever may be a quantity in its form."""
    joined, words = _cut(texts, loosely=True)
    _, firsts, lasts, _ = words.phrases[words.phrases[:, 3] == 0].T  # Bare digits stay.
    bounds = np.transpose(unfold_spans(joined, words.starts[firsts], words.ends[lasts])).ravel()
    stretches = [
        joined[start:end] for start, end in itertools.pairwise([0, *bounds.tolist(), None])
    ]
    stretches[1::2] = [
        (_recall_loose_form if len(phrase) <= _LONGEST_REMEMBERED else _loose_form)(phrase)
        for phrase in stretches[1::2]
    ]
    return "".join(stretches)


def read(texts: Sequence[str]) -> Reading:
    """Read a chunk of texts."""
    joined, words = _cut(texts)
    starts, ends = unfold_spans(joined, words.starts, words.ends)
    _, first_words, last_words, _ = words.phrases[words.phrases[:, 3] == 0].T
    spans = zip(starts[first_words].tolist(), ends[last_words].tolist(), strict=True)
    found = [
        (start + first, start + last, quantity)
        for start, end in spans
        for first, last, quantity in _read_phrase(joined[start:end])
    ]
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
    starts, ends, kinds, hashes = starts[is_kept], ends[is_kept], kinds[is_kept], hashes[is_kept]
    return Reading(joined, starts, ends, kinds, hashes, offsets, firsts, quantities)


def with_plain_numbers(texts: Sequence[str]) -> tuple[list[str], Quantities]:
    """Write each quantity of a chunk of texts in its one form, and leave the rest untouched."""
    plain, counts, quantities = list(texts), np.zeros(len(texts) + 1, np.int64), []
    for row, found in find_quantities(texts).items():
        plain[row], counts[row + 1] = rewritten(texts[row], found), len(found)
        quantities += [quantity for _, _, quantity in found]
    names = [name for one in quantities for name in (one.number, one.unit, one.amount)]
    numbers, units, amounts = hash_words(names, strip_accents=False).reshape(-1, 3).T.copy()
    units[[not quantity.unit for quantity in quantities]] = 0
    values = np.array([quantity.value for quantity in quantities], np.float64)
    return plain, Quantities(np.cumsum(counts), numbers, values, units, amounts)
