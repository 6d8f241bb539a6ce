"""Saying in words what matched in a pair, what is missing, what conflicts, and what each cost."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._features.base import PairFeature
from sklearn_sts._features.context_alignment import ContextAlignment
from sklearn_sts._features.mismatch import LexicalMismatch
from sklearn_sts._features.vector_alignment import Alignment
from sklearn_sts._text.lexicon import AUXILIARIES, FUNCTION_WORDS

Scorer = Callable[[list[Any]], NDArray[np.float64]]

# Related words that are further apart than this, such as "cat" and "dog", are not called a match.
_MATCH_COSINE = 0.5
# Each difference costs a prediction, and no one reads a longer list.
_MAX_DIFFERENCES = 40
_N_EFFECTS_SHOWN = 3
_SMALL_WORDS = FUNCTION_WORDS | AUXILIARIES
_CONFLICT_COLUMNS = {"negation": "negation", "antonyms": "opposites", "number_conflict": "numbers"}


class Conflict(NamedTuple):
    """A "negation", "opposites", "numbers" or "order" conflict, with its words in each text."""

    kind: str
    first: str | None
    second: str | None

    def __str__(self) -> str:
        if self.first is None or self.second is None:
            side = "first" if self.second is None else "second"
            return f'"{self.first or self.second}" is only in the {side} text'
        return f'"{self.first}" against "{self.second}" ({self.kind})'


def _column(feature: PairFeature, pairs: list[Any], name: str) -> NDArray[np.float64]:
    return np.asarray(feature.transform(pairs))[:, feature.column_names().index(name)]


def _conflicts(first: list[str], second: list[str], *, negated: bool) -> list[Conflict]:
    """Find the conflicts among the words that only one text has."""
    mismatch = LexicalMismatch()
    pairs = [(a, b) for a in [*first, ""] for b in [*second, ""]]
    values, names = np.asarray(mismatch.transform(pairs)), mismatch.column_names()
    found = []
    for column, kind in _CONFLICT_COLUMNS.items():
        for a, b in (pairs[row] for row in np.flatnonzero(values[:, names.index(column)])):
            if kind != "negation" or (negated and not (a and b)):
                found.append(Conflict(kind, a or None, b or None))
    return found


def _swapped(first: list[str], second: list[str], key_words: set[str]) -> list[Conflict]:
    """Report shared key words that come in another order."""
    a, b = (
        [word for word in dict.fromkeys(words) if word in key_words] for words in (first, second)
    )
    moved = [(x, y) for x, y in zip(a, b, strict=True) if x != y]
    return [Conflict("order", *map(" ".join, zip(*moved, strict=True)))] if moved else []


def _edited(words: list[str], changes: dict[str | None, str | None]) -> str:
    return " ".join(filter(None, (changes.get(word, word) for word in words)))


def _with_word(words: list[str], word: str, source: list[str]) -> str:
    """Put in a word of `source`, after the nearest word before it that both texts have."""
    shared = [other for other in source[: source.index(word)] if other in words]
    place = words.index(shared[-1]) + 1 if shared else 0
    return " ".join([*words[:place], word, *words[place:]])


def _undone(
    first: list[str], second: list[str], lone: dict[str, list[str]], conflicts: list[Conflict]
) -> dict[str, tuple[str, str]]:
    """Name each difference, and return the pair without it; first comes the pair as it is."""
    whole_first, whole_second = " ".join(first), " ".join(second)
    undone = {"": (whole_first, whole_second)} | {
        f'missing "{word}"': (whole_first, _with_word(second, word, first))
        for word in lone["missing"]
    }
    for word in lone["added"]:
        undone[f'added "{word}"'] = whole_first, _edited(second, {word: None})
    for conflict in conflicts:
        if conflict.second is None:
            undone[str(conflict)] = _edited(first, {conflict.first: None}), whole_second
        else:
            changes = zip(conflict.second.split(), (conflict.first or "").split(" "), strict=True)
            undone[str(conflict)] = whole_first, _edited(second, dict(changes))
    return undone


def summary(heading: str, findings: dict[str, Any]) -> str:
    lines = {
        "Decided because": findings["reasons"],
        "Matched": [a if a == b else f"{a} ~ {b}" for a, b in findings["matched"]],
        "Missing from the second text": findings["missing"],
        "Added in the second text": findings["added"],
        "Conflicts": map(str, findings["conflicts"]),
        "What moved it": [
            f"{what}: {size:+.2f}" for what, size in findings["effects"][:_N_EFFECTS_SHOWN]
        ],
    }
    filled = {title: "; ".join(items) for title, items in lines.items()}
    return "\n".join([heading, *(f"{title}: {text}" for title, text in filled.items() if text)])


def explain_pair(
    pair: list[str], question: list[str], alignment: Alignment, score: Scorer, direction: int
) -> dict[str, Any]:
    """Return what `explain` says in words. `question` holds the question, if there is one."""
    mismatch = LexicalMismatch()
    (first, second), (asked, _) = mismatch.analyse([pair, ("".join(question), "")])
    only_first, only_second = (
        [word for word in words if word not in others][:_MAX_DIFFERENCES]
        for words, others in [
            (alignment.first, alignment.second),
            (alignment.second, alignment.first),
        ]
    )
    negated = bool(_column(mismatch, [pair], "negation").item())
    conflicts = _conflicts(only_first, only_second, negated=negated)
    if not _column(mismatch, [pair], "number_conflict").item():  # "twenty" is not against "25".
        conflicts = [conflict for conflict in conflicts if conflict.kind != "numbers"]
    opposed = {word for conflict in conflicts for word in conflict[1:]}
    matched = [
        (a, b)
        for a, b, cosine in alignment.links()
        if cosine > _MATCH_COSINE and opposed.isdisjoint([a, b]) and a not in _SMALL_WORDS
    ]
    settled = opposed.union(_SMALL_WORDS, asked.words, *matched)
    lone = {
        "missing": [word for word in only_first if word not in settled],
        "added": [word for word in only_second if word not in settled],
    }
    swapped = _swapped(first.words, second.words, {a for a, b in matched if a == b and a})
    # Another order is often harmless, as in a passive, so the network has the last word.
    if (
        swapped
        and not conflicts
        and _column(ContextAlignment().fit([pair]), [pair], "conflict") > 0
    ):
        conflicts = swapped
    undone = _undone(first.words, second.words, lone, conflicts)
    before, *after = score([[*texts, *question] for texts in undone.values()]).tolist()
    effects = [(what, before - value) for what, value in zip([*undone][1:], after, strict=True)]
    effects.sort(key=lambda effect: -abs(effect[1]))
    # Undoing a difference leaves a stilted text, which can score lower. That is no gain.
    effects = [(what, size) for what, size in effects if size * direction <= 0]
    matched = [(a, b) for a, b in matched if b not in asked.words]
    return {"matched": matched, **lone, "conflicts": conflicts, "effects": effects}
