"""Writing the numbers of a pair so that features which compare words also compare values."""

import datetime
import functools
import math
import re

import numpy as np

from sklearn_sts._text.folding import Places
from sklearn_sts._text.lexicon import NUMBER_WORDS
from sklearn_sts._text.quantities import DATE, TIME, Found, Quantity
from sklearn_sts._text.reader import find_quantities, rewritten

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
    if len(both) in (len(a), len(b)):  # One text has all of the other's.
        return False
    return not all(_is_one_word(typed, both[typed]) for typed in a.keys() ^ b.keys())


def _as_typed(text: str, found: list[Found]) -> dict[str, Quantity]:
    return {text[start:end].lower(): quantity for start, end, quantity in found}


def respell_numbers(texts: list[str], phrases: Places) -> tuple[list[int], list[str]]:
    """Find the interleaved pairs whose words would mislead, and give each of their values one form.

    They write one value in two ways, or conflict in a number that is more than a word. In all
    others, equal words already mean equal values. Return their rows, and their new texts.
    """
    # Only a pair with a phrase in each text is worth reading, and not if all are bare digits.
    has_phrase = np.bincount(phrases[:, 0], minlength=len(texts)) > 0
    has_both = has_phrase[::2] & has_phrase[1::2]
    not_bare = phrases[phrases[:, 3] == 0, 0] // 2
    pairs = sorted(set(not_bare[has_both[not_bare]].tolist()))
    texts = [text for pair in pairs for text in texts[2 * pair : 2 * pair + 2]]
    found = find_quantities(texts) if pairs else {}
    rows, respelt = [], []
    for place, pair in enumerate(pairs):
        first, second = texts[2 * place], texts[2 * place + 1]
        a, b = found.get(2 * place), found.get(2 * place + 1)
        if a and b and _would_mislead(_as_typed(first, a), _as_typed(second, b)):
            rows.append(pair)
            respelt += [rewritten(first, a, _as_code), rewritten(second, b, _as_code)]
    return rows, respelt
