"""Grouping duplicates: copies first, and then by cosine or by a reranker's verdict.

The texts lie in one list, any reference first. A row's leader is the earlier one that it repeats.
"""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.batching import spans
from sklearn_sts._core.groups import fit_encoder
from sklearn_sts._core.progress import progress_bar
from sklearn_sts._duplicates.forms import forms_of
from sklearn_sts._duplicates.leaders import exact_leaders
from sklearn_sts._duplicates.shared_text import shared_runs, without_runs
from sklearn_sts._encoders.pretrained import unfitted_encoder
from sklearn_sts._encoders.sif import SIFTransformer
from sklearn_sts._index.encoding import is_filled, unit_vectors
from sklearn_sts._index.nearest import ROUNDING, nearest_rows
from sklearn_sts._index.reranking import (
    Pairs,
    accepted_scores,
    check_min_score,
    is_similarity,
    pair_scores,
)
from sklearn_sts._text.hashing import Hashes

# The leader and the score of each row that has one.
Found: TypeAlias = dict[int, tuple[int, float]]

# examples/choose_threshold.py prints the precision and recall around this cosine.
_THRESHOLD_ALONE = 0.95
# Nearly all paraphrases reach this cosine, so the verdict is left to the reranker.
_THRESHOLD_FOR_RERANKER = 0.3
_CANDIDATES_FOR_RERANKER = 10
_ROWS_PER_RERANKING = 256
_COPIES_PER_SCORING = 16_384


class DuplicateGroup(NamedTuple):
    """A representative's position, its duplicates' positions, and each one's score against it."""

    representative: int
    duplicates: list[int]
    scores: list[float]


def as_groups(duplicates: Iterable[tuple[int, int, float]]) -> list[DuplicateGroup]:
    """Gather rows, each with its leader and its score, under their leaders."""
    groups: dict[int, DuplicateGroup] = {}
    for row, leader, score in duplicates:
        group = groups.get(leader) or groups.setdefault(leader, DuplicateGroup(leader, [], []))
        group.duplicates.append(row)
        group.scores.append(score)
    return [groups[leader] for leader in sorted(groups)]


@dataclass
class Finder:
    """A corpus, and the options of `find_duplicates`."""

    corpus: list[str]
    threshold: float | None = None
    strict: bool | None = None
    reranker: Any = None
    min_score: float | None = None
    encoder: Any = None
    # An index has its encoder fitted, and may have the unit vectors of the corpus.
    is_fitted: bool = False
    vectors: Any = None
    verbose: bool = True

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 < self.threshold <= 1:
            raise ValueError(f"threshold is a cosine, above 0 and up to 1; got {self.threshold}.")
        if self.reranker is None and self.min_score is not None:
            raise ValueError("min_score applies to a reranker; for cosines, use threshold.")
        check_min_score(self.min_score, self.reranker)
        self.strict = self.reranker is None if self.strict is None else self.strict

    @functools.cached_property
    def _encode(self) -> Any:
        encoder = self.encoder
        if encoder is None:  # Its cosines do not depend on the corpus.
            encoder = SIFTransformer(n_components=0).fit(self.corpus[:1])
        elif not self.is_fitted:
            encoder = fit_encoder(unfitted_encoder(encoder), self.corpus)
        return functools.partial(unit_vectors, encoder)

    def groups(self, others: list[str] | None, forms: Hashes | None = None) -> list[DuplicateGroup]:
        """Group the rows of `others`, or else the corpus's own, under the rows that they repeat."""
        texts, n_known = self.corpus + (others or []), len(self.corpus)
        forms = forms_of(texts).settled() if forms is None else forms
        if not forms[:n_known].any():
            return []
        if self.strict and others is not None:  # Copies within one side need no score.
            forms = forms * np.isin(forms, np.intersect1d(forms[:n_known], forms[n_known:]))
        found = self._copies(texts, forms)
        if not self.strict:
            rows = np.setdiff1d(np.flatnonzero(forms), list(found))
            further = self._rewordings(texts, rows, others is None)
            found = {row: further.get(one[0], one) for row, one in found.items()} | further
        first_row = 0 if others is None else n_known
        return as_groups(
            (row - first_row, leader, score)
            for row, (leader, score) in sorted(found.items())
            if row >= first_row and leader < n_known
        )

    def _copies(self, texts: list[str], forms: Hashes) -> Found:
        """Give each row the first of its form. Those that are turned down try the next."""
        found: Found = {}
        rows = np.flatnonzero(forms)
        while len(rows):
            _, firsts, kinds = np.unique(forms[rows], return_index=True, return_inverse=True)
            leaders = rows[firsts[kinds]]
            leaders, rows = leaders[leaders != rows].tolist(), rows[leaders != rows]
            for block in spans(0, len(rows), _COPIES_PER_SCORING):
                copies = list(zip(leaders[block], rows[block].tolist(), strict=True))
                scores = self._copy_scores([(texts[leader], texts[row]) for leader, row in copies])
                for (leader, row), score in zip(copies, scores, strict=True):
                    if score > -np.inf:
                        found[row] = leader, score
            rows = rows[[row not in found for row in rows.tolist()]]
        return found

    def _copy_scores(self, pairs: Pairs) -> list[float]:
        """Score copies; minus infinity if `threshold` or `reranker` turns them down."""
        # Neither is asked about those that differ only in case or spacing.
        same = {
            (a, b): (a, a) for a, b in pairs if a == b or a.lower().split() == b.lower().split()
        }
        scores = dict.fromkeys(same.values(), 1.0)
        if self.reranker is not None:
            own_scores = pair_scores(self.reranker, list(scores)).tolist()
            scores = dict(zip(scores, own_scores, strict=True))
        if asked := [pair for pair in dict.fromkeys(pairs) if pair not in same]:
            vectors = self._encode([text for pair in asked for text in pair])
            verdicts = cosines = np.minimum((vectors[::2] * vectors[1::2]).sum(axis=1), 1)
            if is_similarity(self.reranker) and self.min_score is None and not self.strict:
                verdicts = pair_scores(self.reranker, asked)  # It is asked only to find more.
            elif self.reranker is not None:
                verdicts = accepted_scores(self.reranker, asked, self.min_score)
            if self.threshold is not None:
                verdicts = np.where(cosines >= self.threshold - ROUNDING, verdicts, -np.inf)
            scores.update(zip(asked, verdicts.tolist(), strict=True))
        return [scores[same.get(pair, pair)] for pair in pairs]

    def _rewordings(self, all_texts: list[str], rows: NDArray[np.intp], is_within: bool) -> Found:
        """Find leaders among `rows`: the earlier ones, or else those of the corpus."""
        texts, n_known = [all_texts[row] for row in rows], int(rows.searchsorted(len(self.corpus)))
        if n_known == len(texts) and not is_within:
            return {}
        runs = np.union1d(shared_runs(texts[:n_known]), shared_runs(texts[n_known:]))
        texts = without_runs(texts, runs) if len(runs) else texts
        has_vectors = self.vectors is not None and not len(runs)
        base = self.vectors[rows[:n_known]] if has_vectors else self._encode(texts[:n_known])
        queries, first = (base, 0) if is_within else (self._encode(texts[n_known:]), n_known)
        if self.reranker is None:
            threshold = self.threshold or _THRESHOLD_ALONE
            leaders, cosines = exact_leaders(queries, base, threshold, self.verbose)
            repeats = np.flatnonzero(leaders >= 0).tolist()
            found = {first + at: (leaders[at], cosines[at]) for at in repeats}
        else:
            k, usable = _CANDIDATES_FOR_RERANKER, is_filled(base)
            near, cosines = nearest_rows(
                queries, base, usable, k, self.verbose, earlier_only=is_within
            )
            near[cosines < (self.threshold or _THRESHOLD_FOR_RERANKER) - ROUNDING] = -1
            found = self._by_reranker(texts, dict(enumerate(near.tolist(), first)))
        return {int(rows[at]): (int(rows[to]), float(score)) for at, (to, score) in found.items()}

    def _by_reranker(self, texts: list[str], candidates: dict[int, list[int]]) -> Found:
        found: Found = {}
        scores: dict[tuple[int, int], float] = {}

        def leaders_near(row: int) -> list[int]:
            # A neighbour that is itself a duplicate stands for its representative.
            return sorted(
                {found[at][0] if at in found else at for at in candidates[row] if at >= 0}
            )

        def judge(rows: range) -> None:
            new = [(at, row) for row in rows for at in leaders_near(row) if (at, row) not in scores]
            pairs = [(texts[leader], texts[row]) for leader, row in new]
            verdicts = accepted_scores(self.reranker, pairs, self.min_score)
            scores.update(zip(new, verdicts.tolist(), strict=True))

        blocks = spans(min(candidates), len(texts), _ROWS_PER_RERANKING)
        for block in progress_bar("Judging", blocks, show=self.verbose):
            scores.clear()
            judge(range(block.start, block.stop))  # One large call scores nearly all it will need.
            for row in range(block.start, block.stop):
                judge(range(row, row + 1))
                verdicts = {leader: scores[leader, row] for leader in leaders_near(row)}
                best = max(verdicts, key=verdicts.__getitem__, default=None)
                if best is not None and verdicts[best] > -np.inf:
                    found[row] = best, verdicts[best]
        return found
