"""Cases that real labels seldom show, and whose place on the scale is not in doubt."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._analysis.traits import AUXILIARY, CONTENT, FUNCTION, NEGATION, NUMBER
from sklearn_sts._features.base import Columns
from sklearn_sts._features.mismatch import LexicalMismatch
from sklearn_sts._predictors.words import Words

# For each rule, the rows that it applies to.
Findings = dict[str, NDArray[np.bool_]]

REASONS = {
    "echo": "the answer only repeats the question",
    "keywords": "the answer is keywords with no sentence round them",
    "reversal": "the answer is the reference with one thing reversed",
    "copy": "the texts are the same",
    "blank": "a text is blank",
}
# The share of the reference's key words, beyond the question's, that the answer has; and how many
# key words it has that are in neither, on a scale from the first of these numbers to the second.
ANSWER_COLUMNS = ["new_words", "padding"]
_PADDING_WORDS = (3, 8)
# What a faulty answer keeps of its score, so that such answers still have an order.
_SHARE_KEPT = 0.1
# A rule is dropped if it would misplace more than this share of the good, or of the bad, rows.
_MOST_MISPLACED = 0.1


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(". ")


def copies_and_blanks(texts: list[str]) -> Findings:
    first, second = np.array(list(map(_plain, texts)), dtype=object).reshape(-1, 2).T
    is_blank = (first == "") | (second == "")
    return {"copy": (first == second) & ~is_blank, "blank": is_blank}


def without_question(reference: str, answer: str, question: str) -> str:
    """Cut each copy of the question out of an answer, unless the reference has it too."""
    asked = _plain(question).rstrip("? ")
    if not asked or asked not in _plain(answer) or asked in _plain(reference):
        return answer
    pattern = r"\s+".join(map(re.escape, asked.split()))
    return re.sub(rf"(?<!\w){pattern}(?!\w)[?.:,]*\s*", "", answer, flags=re.IGNORECASE)


def check_answers(texts: list[str], questions: list[str]) -> tuple[Findings, Columns]:
    """Find faulty answers, and measure the `ANSWER_COLUMNS`."""
    words = Words.of(texts)

    def count(values: NDArray[Any]) -> NDArray[Any]:
        """Return the sums for the references, and those for the answers."""
        return np.bincount(words.texts, values, len(texts)).reshape(-1, 2).T

    is_key, is_negation = np.isin(words.roles, [CONTENT, NUMBER]), words.roles == NEGATION
    is_shared, is_asked = words.are_shared(), words.found_in(Words.of(questions), words.texts // 2)
    is_new, says_more = is_key & ~is_asked, count((is_key | is_negation) & ~is_asked) > 0
    new_in_reference, (missing, added) = count(is_new)[0], count(is_key & ~is_shared)
    asks = np.array([text.rstrip().endswith("?") for text in texts], dtype=bool)
    length = count((words.roles == CONTENT) * words.counts)[1]
    small = count(np.isin(words.roles, [FUNCTION, AUXILIARY]) * words.counts)
    # About half of a sentence is small words. Terse answers in words of their own have fewer.
    is_bare = small[1] < length * np.where(added > 0, 0.15, 0.51)
    is_bare &= small[0] > np.maximum(2 * small[1], 1)

    mismatch = LexicalMismatch()
    conflicts = dict(zip(mismatch.column_names(), mismatch.measure(texts).T > 0, strict=True))
    negated, opposed = conflicts["negation"], conflicts["antonyms"] | conflicts["number_conflict"]
    # With a word of its own, only a negation of the whole counts, as in "it is not true that".
    negations = np.append(0, np.cumsum(is_negation))
    is_negated = negations[1:] > negations[np.searchsorted(words.texts, words.texts)]
    denies = (added == 0) | (count(is_key & is_shared & ~is_negated)[1] == 0)
    # "Not open" may well be "closed", and "apart" may be "not connected".
    is_reversed = np.where(negated, denies & (missing == 0), opposed & (missing <= 1))
    findings = {
        "echo": (asks[1::2] & ~asks[::2]) | (says_more[0] & ~says_more[1]),
        "keywords": is_bare & ((length > 2) | (missing == 0)),
        "reversal": is_reversed & (added <= 1),
    }
    found = count(is_new & is_shared)[0] / new_in_reference.clip(1)
    padding = np.interp(count(is_new & ~is_shared)[1], _PADDING_WORDS, [0, 1])
    return findings, np.column_stack([np.where(new_in_reference > 0, found, missing == 0), padding])


def rules_borne_out(findings: Findings, shares: Columns) -> list[str]:
    """Name the rules that the labels do not refute. A share of 1 is the best label, 0 the worst."""
    opposed = {name: shares < 0.5 if name == "copy" else shares > 0.5 for name in findings}
    return [
        name
        for name, rows in opposed.items()
        if findings[name][rows].sum() <= max(1, _MOST_MISPLACED * rows.sum())
    ]


def apply_rules(shares: Columns, findings: Findings, rules: Collection[str]) -> Columns:
    """Move the rows that a rule applies to towards their end of the scale."""
    ruled = shares.copy()
    for name in sorted(rules, key=list(REASONS).index):
        rows = findings[name]
        ruled[rows] = {"copy": 1, "blank": 0}.get(name, _SHARE_KEPT * shares[rows])
    return ruled
