"""The strict rule for one pair of texts."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

from sklearn_sts._duplicates.strict.english import TELLTALE_WORDS
from sklearn_sts._duplicates.strict.forms import Form, forms_of, names_among
from sklearn_sts._duplicates.strict.spelling import is_misspelling, is_word, word_lists
from sklearn_sts._duplicates.strict.tokens import sentences, split

# In another language, "bain" beside "pain" is no misspelling. So a sentence with no telltale word
# must hold this many common English words for each word that is not English.
_ENGLISH_PER_FOREIGN_WORD = 4
# With no other word to show the language, only a word this long is surely English.
_SURELY_ENGLISH_LENGTH = 7


class Reading(NamedTuple):
    """A text and its forms."""

    text: str
    forms: list[Form]

    @classmethod
    def of(cls, text: str) -> "Reading":
        return cls(text, forms_of(text))


def _lower_parts(tokens: Iterable[str]) -> list[str]:
    """Return each token in lower case, with the other ways that a form may write its hyphens."""
    parts = []
    for token in map(str.lower, tokens):
        parts += [token, token.replace("-", ""), *token.split("-")] if "-" in token else [token]
    return parts


def _names(tokens: list[str]) -> set[str]:
    """Return the words that a text writes as names or codes, or that may well be names."""
    also_names = word_lists().also_names
    capitalised = {token for token in tokens if token.istitle() and token.lower() in also_names}
    return set(_lower_parts(names_among(tokens) | capitalised))


def _is_english(others: list[str], word: str) -> bool:
    """Tell from the other words of its sentence whether a misspelling of `word` is in English."""
    if not TELLTALE_WORDS.isdisjoint(others):
        return True
    words = [other for other in others if other.replace("'", "").isalpha() and len(other) > 1]
    n_english = sum(other.removesuffix("'s") in word_lists().common for other in words)
    n_foreign = sum(not is_word(other) for other in words)
    if n_english == 0:
        return n_foreign == 0 and len(word) >= _SURELY_ENGLISH_LENGTH
    return n_english >= _ENGLISH_PER_FOREIGN_WORD * n_foreign


def _could_be_slips(corrected: dict[str, str], text: str) -> bool:
    """Tell that a text holds these words neither as names nor in a foreign sentence."""
    tokens = split(text)
    names = _names(tokens)
    if any(token in names or word in names for token, word in corrected.items()):
        return False
    for sentence in map(_lower_parts, sentences(tokens)):
        others = [other for other in sentence if other not in corrected and other not in names]
        if not all(_is_english(others, corrected[one]) for one in sentence if one in corrected):
            return False
    return True


def _line_up(first: Form, second: Form) -> dict[str, str] | None:
    """Return the word for each misspelling, or None if the forms differ in anything else."""
    if len(first) != len(second):
        return None
    corrected = {}
    for one, other in zip(first, second, strict=True):
        if one == other:
            continue
        if is_misspelling(one, other):
            corrected[one] = other
        elif is_misspelling(other, one):
            corrected[other] = one
        else:
            return None
    return corrected


def corrections(first: Reading, second: Reading) -> dict[str, str] | None:
    """Return the word for each misspelling that parts two duplicates, or None if they differ."""
    if any(form in second.forms for form in first.forms):
        return {}
    for one, other in itertools.product(first.forms, second.forms):
        corrected = _line_up(one, other)
        if corrected and all(
            _could_be_slips(corrected, text) for text in (first.text, second.text)
        ):
            return corrected
    return None
