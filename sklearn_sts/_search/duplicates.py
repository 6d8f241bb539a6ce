"""From close vectors to groups of duplicates."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.threads import text_chunks
from sklearn_sts._search.guards import agree, number_and_negation_keys
from sklearn_sts._search.leaders import Leaders, Side
from sklearn_sts._search.reranking import pair_scores
from sklearn_sts._search.tiles import is_filled
from sklearn_sts._text.folding import fold_strings

Rows: TypeAlias = NDArray[np.int64]
FindLeaders: TypeAlias = Callable[[Side, Side | None, float], Leaders]

_MAX_ROUNDS = 8


class DuplicateGroup(NamedTuple):
    """A representative's position, its duplicates' positions, and each one's score against it."""

    representative: int
    duplicates: list[int]
    scores: list[float]


class Rules(NamedTuple):
    """What makes a pair duplicates."""

    threshold: float
    strict: bool
    reranker: Any
    min_score: float

    def judge(self, pairs: list[tuple[str, str]], cosines: Any) -> tuple[NDArray[np.bool_], Any]:
        """Return which close pairs pass, and their scores."""
        passed = agree(pairs) if self.strict and pairs else np.ones(len(pairs), dtype=bool)
        scores = self.scores(pairs, cosines)
        return passed & (scores >= self.min_score), scores

    def scores(self, pairs: list[tuple[str, str]], cosines: Any) -> Any:
        return (
            pair_scores(self.reranker, pairs)
            if self.reranker is not None and pairs
            else np.minimum(cosines, 1)
        )


class Collection(NamedTuple):
    """Texts and their unit vectors."""

    texts: list[str]
    vectors: Any

    def folded(self) -> list[str]:
        return [text for rows in text_chunks(self.texts) for text in fold_strings(self.texts[rows])]

    def side(self, takes_part: NDArray[np.bool_], rules: Rules) -> Side:
        keys = number_and_negation_keys(self.texts) if rules.strict else np.uint64(1)
        return Side(self.vectors, keys * (takes_part & is_filled(self.vectors)))

    def pairs(self, rows: Rows, other: "Collection", other_rows: Rows) -> list[tuple[str, str]]:
        return [
            (self.texts[a], other.texts[b])
            for a, b in zip(rows.tolist(), other_rows.tolist(), strict=True)
        ]


def _originals(corpus: Collection) -> tuple[Rows, dict[str, int]]:
    """Return the first row with each row's text (itself, if blank), and that row by text."""
    first_rows: dict[str, int] = {}
    return np.array(
        [
            first_rows.setdefault(text, row) if text else row
            for row, text in enumerate(corpus.folded())
        ]
    ), first_rows


def _groups(leaders: Rows, scores: NDArray[np.float64]) -> list[DuplicateGroup]:
    groups: dict[int, DuplicateGroup] = {}
    rows = np.flatnonzero(leaders >= 0)
    for row, leader, score in zip(
        rows.tolist(), leaders[rows].tolist(), scores[rows].tolist(), strict=True
    ):
        group = groups.setdefault(leader, DuplicateGroup(leader, [], []))
        group.duplicates.append(row)
        group.scores.append(score)
    return sorted(groups.values())


def duplicates_within(
    corpus: Collection, rules: Rules, find_leaders: FindLeaders
) -> list[DuplicateGroup]:
    """Group a collection's rows under the first of each kind."""
    originals, rows = _originals(corpus)[0], np.arange(len(corpus.texts))
    copies = rows[originals != rows]
    leaders, scores = np.full(len(rows), -1), np.ones(len(rows))
    side = everything = corpus.side(originals == rows, rules)
    for _ in range(_MAX_ROUNDS):
        found = find_leaders(side, None, rules.threshold)
        matched = found.rows >= 0
        rows, partners = rows[matched], rows[found.rows[matched]]
        passed, scores[rows] = rules.judge(
            corpus.pairs(partners, corpus, rows), found.cosines[matched]
        )
        leaders[rows[passed]] = partners[passed]
        # Rows that were turned away may still be duplicates of each other.
        if len(rows := rows[~passed]) < 2:
            break
        side = Side(everything.vectors[rows], everything.keys[rows])
    leaders[copies], scores[copies] = leaders[originals[copies]], scores[originals[copies]]
    of_leaders = copies[leaders[copies] < 0]
    leaders[of_leaders] = originals[of_leaders]
    scores[of_leaders] = rules.scores(corpus.pairs(leaders[of_leaders], corpus, of_leaders), 1.0)
    return _groups(leaders, scores)


def duplicates_across(
    others: Collection, corpus: Collection, rules: Rules, find_leaders: FindLeaders
) -> list[DuplicateGroup]:
    """Group the rows of `others` under the rows of `corpus` that they repeat."""
    originals, first_rows = _originals(corpus)
    leaders = np.array([first_rows.get(text, -1) for text in others.folded()])
    scores, copies = np.ones(len(leaders)), np.flatnonzero(leaders >= 0)
    scores[copies] = rules.scores(corpus.pairs(leaders[copies], others, copies), 1.0)
    base = corpus.side(originals == np.arange(len(originals)), rules)
    found = find_leaders(others.side(leaders < 0, rules), base, rules.threshold)
    rows = np.flatnonzero(found.rows >= 0)
    passed, scores[rows] = rules.judge(
        corpus.pairs(found.rows[rows], others, rows), found.cosines[rows]
    )
    leaders[rows[passed]] = found.rows[rows[passed]]
    return _groups(leaders, scores)
