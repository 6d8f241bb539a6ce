"""Writing the numbers of a pair so that features which compare words also compare values."""

import datetime
import functools
import math
import re

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._text.lexicon import NUMBER_WORDS
from sklearn_sts._text.quantities import DATE, TIME, Quantity
from sklearn_sts._text.reader import find_phrases, read_phrases, rewritten

_DIGITS_OR_WORD = re.compile(r"[\d.]+|[a-z]+")


@functools.lru_cache(maxsize=4096)
def _is_one_word(typed: str, quantity: Quantity) -> bool:
    """Tell whether a single word gives the number, as in "5 mg" and "five", but not in "-5"."""
    if math.isnan(quantity.value):
        return quantity.unit != DATE
    words = _DIGITS_OR_WORD.findall(typed)
    return any(quantity.number in (word, str(NUMBER_WORDS.get(word))) for word in words)


def _as_code(quantity: Quantity) -> str:
    """Keep a sign, a day or a time within one word, whichever marks a feature drops.

    So "4 March 2024" is "March 3.04 2024", "3 pm" is "15.00", and "-8" is "-8minus".
    """
    if quantity.unit == DATE and not math.isnan(quantity.value):
        date = datetime.date.fromordinal(int(quantity.value))
        month, _, *year = quantity.form.split()
        return " ".join([month, f"{date.month}.{date.day:02}", *year])
    if quantity.unit in (DATE, TIME):
        return re.sub(r"\D", ".", quantity.number)
    return re.sub(r"^minus (\S+)", r"-\1minus", quantity.form)


def _would_mislead(a: dict[str, Quantity], b: dict[str, Quantity]) -> bool:
    """Given two texts' quantities by how they were typed, tell if words hide what is equal."""
    both = a | b
    if len({quantity.form for quantity in both.values()}) < len(both):
        return True
    only_a, only_b = a.keys() - b.keys(), b.keys() - a.keys()
    are_words = all(_is_one_word(typed, both[typed]) for typed in only_a | only_b)
    return bool(only_a and only_b) and not are_words


def respell_numbers(
    texts: list[str], may_hold_quantity: NDArray[np.bool_]
) -> tuple[list[int], list[str]]:
    """Find the interleaved pairs whose words would mislead, and give each of their values one form.

    Those pairs write one value in two ways, or conflict in a number that is more than a word. In
    all others, equal words already mean equal values. Return their rows, and their new texts.
    """
    pairs = np.flatnonzero(may_hold_quantity[::2] & may_hold_quantity[1::2]).tolist()
    texts = [text for pair in pairs for text in texts[2 * pair : 2 * pair + 2]]
    phrases = find_phrases(texts, bare_digits=True) if pairs else {}
    rows, respelt = [], []
    for place, pair in enumerate(pairs):
        sides = [
            (texts[row], read_phrases(texts[row], phrases.get(row, [])))
            for row in (2 * place, 2 * place + 1)
        ]
        a, b = [
            {text[start:end].lower(): one for start, end, one in found} for text, found in sides
        ]
        if a and b and _would_mislead(a, b):
            rows.append(pair)
            respelt += [rewritten(text, found, _as_code) for text, found in sides]
    return rows, respelt
