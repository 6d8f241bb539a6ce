"""Choosing the rows on the right that each row on the left is matched with."""

import collections
import dataclasses
import re
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from sklearn_sts._encoders.context import ContextEncoder
from sklearn_sts._index.encoding import fit_and_encode_documents, unit_vectors
from sklearn_sts._index.nearest import nearest_rows
from sklearn_sts._index.reranking import accepted_scores, check_min_score
from sklearn_sts._records.candidates import LARGE_FRAME, NO_PAIRS, KeyIndex, Pairs
from sklearn_sts._records.cells import Strings
from sklearn_sts._records.confidence import (
    CONVINCING,
    Candidates,
    Claims,
    find_candidates,
    sample_of,
)
from sklearn_sts._records.records import Records
from sklearn_sts._text.folding import Places, ranges

# How many rows a reranker judges for each row, and how many a row may first fall back on.
_N_CHOICES = 10
# The highest score of a row that is listed only as the nearest there is, and those log-odds.
_LAST_RESORT, _LAST_RESORT_ODDS = 0.05, -3


def _by_meaning(records: Records, asked: Places, k: int, encoder: Any) -> Pairs:
    """Find the nearest records by cosine. A user's `encoder` can be sure of one that stands out."""
    known, k = np.flatnonzero(records.sizes[: records.n_right]), max(k, 2)
    rows, cosines = np.full((len(asked), k), -1), np.zeros((len(asked), k))
    if len(asked) and len(known):
        chosen = ContextEncoder(spelling=0) if encoder is None else encoder
        fitted, base = fit_and_encode_documents(chosen, records.texts(known))
        queries = unit_vectors(fitted, records.texts(asked), "encode_query")
        ours, theirs = (
            pd.Series(side).groupby(records.blocks[side]).indices for side in (asked, known)
        )
        for at, to in ((ours[block], theirs[block]) for block in ours.keys() & theirs.keys()):
            near, cosines[at] = nearest_rows(
                queries[at], base[to], np.ones(len(to), bool), k, False
            )
            rows[at] = np.where(near < 0, -1, known[to[near]])
    best, second = cosines[:, :2].clip(0, 1).T
    scores = _LAST_RESORT * (1 + cosines.clip(-1, 1)) / 2
    if encoder is not None:  # Few encoders tell one year or model from the next.
        numbers = (
            [re.findall(r"\d+", text) for text in records.texts(side)]
            for side in (asked, rows[:, 0])
        )
        agree = np.array([one == other for one, other in zip(*numbers, strict=True)], bool)
        scores[:, 0] = np.maximum(scores[:, 0], agree * best**2 * (best - second) / (1.01 - second))
    return Pairs(asked.repeat(k), rows.ravel(), scores.ravel()).where(rows.ravel() >= 0)


class Offers(NamedTuple):
    """What some left rows may be matched with, before the other rows' claims are known."""

    left: Places  # The record of each row.
    right: Places
    candidates: Candidates
    others: list[Pairs]

    def scored(self, claims: Claims | None = None) -> Pairs:
        pairs = Pairs.of([self.candidates.confident(False, claims), *self.others])
        if not self.others:
            return pairs
        pairs = pairs.where(np.argsort(-pairs.scores))
        return pairs.where(~pd.Index(pairs.firsts * len(self.right) + pairs.seconds).duplicated())

    def rows(self, pairs: Pairs, k: int) -> Pairs:
        """Turn pairs of records into the `k` best pairs of rows for each left row that has any."""

        def spread(records: Places, holders: Places, most: int) -> tuple[Places, Places]:
            order = holders.argsort(kind="stable")
            starts, ends = (
                holders[order].searchsorted(records, side) for side in ("left", "right")
            )
            ends = np.minimum(ends, starts + most)
            return np.repeat(np.arange(len(records)), ends - starts), order[ranges(starts, ends)]

        at, rows = spread(pairs.seconds, self.right, k)
        pairs = pairs.where(at)._replace(seconds=rows).best(k)
        rows, at = spread(self.left, pairs.firsts, k)
        return pairs.where(at)._replace(firsts=rows)

    def shared_out(self, pairs: Pairs) -> Pairs:
        """Pair rows from the highest score down, as long as both records have a free one."""
        waiting, free = (collections.defaultdict[int, list[int]](list) for _ in range(2))
        for holders, rows in ((self.left, waiting), (self.right, free)):
            for row, record in reversed(list(enumerate(holders.tolist()))):
                rows[record].append(row)
        pairs, chosen = pairs.where(np.lexsort((pairs.seconds, pairs.firsts, -pairs.scores))), []
        for at, (first, second) in enumerate(np.column_stack(pairs[:2]).tolist()):
            while waiting[first] and free[second]:
                chosen.append((waiting[first].pop(), free[second].pop(), at))
        firsts, seconds, places = np.array(chosen, int).reshape(-1, 3).T
        return Pairs(firsts, seconds, pairs.scores[places])


@dataclasses.dataclass
class Matcher:
    """The options of `fuzzy_join`. Rows are as `Records` takes them."""

    k: int = 1
    min_score: float | None = None
    one_to_one: bool = False
    encoder: Any = None
    reranker: Any = None

    def __post_init__(self) -> None:
        check_scalar(self.k, "k", Integral, min_val=1)
        check_min_score(self.min_score, self.reranker)
        if self.one_to_one and self.k > 1:
            raise ValueError(f"one_to_one gives each row one match, so k must be 1, got {self.k}.")

    def offers(self, records: Records, k: int) -> Offers:
        index, others = KeyIndex(records), []
        candidates, asked = find_candidates(records, index), np.unique(records.left)
        if k > 1:
            wide = index.find(asked, k, is_wide=True)
            others.append(wide._replace(scores=_LAST_RESORT / 2 * wide.scores * records.has_text))
        asked = asked[records.sizes[asked] > 0]
        if self.encoder is not None or self.reranker is not None:
            others.append(_by_meaning(records, asked, k, self.encoder))
        elif self.min_score is not None and self.min_score <= 0:
            # Meaning is the last resort. It compares every pair, so a large frame has less of it.
            pairs, is_easy = candidates.pairs, records.has_text and records.n_right < LARGE_FRAME
            found = pairs.firsts[pairs.scores > (_LAST_RESORT_ODDS if is_easy else -np.inf)]
            counts = np.bincount(found, minlength=len(records.sizes))
            others.append(_by_meaning(records, asked[counts[asked] < k], k, None))
            if not records.has_text:
                others[-1].scores[:] = 0
        return Offers(records.left, records.right, candidates, others)

    def accepted(self, pairs: Pairs) -> Pairs:
        usual = CONVINCING if self.k == 1 else 0
        return pairs.where(pairs.scores >= (usual if self.min_score is None else self.min_score))

    def _accepted_offers(self, records: Records, k: int) -> tuple[Offers, Pairs]:
        offers = self.offers(records, k)
        if self.reranker is None:
            return offers, self.accepted(offers.scored())
        pairs = offers.scored().best(k)
        texts = list(zip(*map(records.texts, pairs[:2]), strict=True))
        scores = accepted_scores(self.reranker, texts, self.min_score)
        return offers, pairs._replace(scores=scores).where(scores > -np.inf)

    def match(self, left: Strings, right: Strings) -> Pairs:
        """Return the left and right rows that match, and the scores."""
        found, sample = [NO_PAIRS], sample_of(left)
        is_choosy = self.reranker is not None or (self.one_to_one and self.min_score == 0)
        asked, free, k = (
            np.arange(len(left)),
            np.arange(len(right)),
            max(self.k, _N_CHOICES * is_choosy),
        )
        while len(asked) and len(free):
            offers, pairs = self._accepted_offers(Records(right[free], sample, left[asked]), k)
            if not self.one_to_one:
                return offers.rows(pairs, self.k)
            firsts, seconds, scores = offers.shared_out(pairs)
            found.append(Pairs(asked[firsts], free[seconds], scores))
            # The rows whose matches were all taken look again among those that are left.
            asked = np.setdiff1d(asked[np.isin(offers.left, pairs.firsts)], asked[firsts])
            free, k = np.delete(free, seconds), k * (1 + is_choosy)
        return Pairs.of(found)


def with_unmatched(matches: Pairs, n_rows: int) -> Pairs:
    """Put the matches in order of their left rows, and pair each other row with -1."""
    others = np.flatnonzero(np.bincount(matches.firsts, minlength=n_rows) == 0)
    every = Pairs.of(
        [matches, Pairs(others, np.full(len(others), -1), np.full(len(others), np.nan))]
    )
    return every.where(every.firsts.argsort(kind="stable"))
