"""Grouping duplicates: by the strict rule, by cosine, or by a reranker's verdict.

Every way lays the distinct texts in one list, the reference's first, and gives each a leader:
the earlier representative that it repeats.
"""

import functools
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sklearn_sts._core.batching import spans
from sklearn_sts._core.groups import fit_encoder
from sklearn_sts._core.progress import progress_bar
from sklearn_sts._duplicates.leaders import exact_leaders
from sklearn_sts._duplicates.shared_text import shared_runs, without_runs
from sklearn_sts._duplicates.strict.matching import Matcher
from sklearn_sts._duplicates.strict.tokens import lower
from sklearn_sts._encoders.sif import SIFTransformer
from sklearn_sts._index.encoding import is_filled, unfitted, unit_vectors
from sklearn_sts._index.nearest import ROUNDING, nearest_rows
from sklearn_sts._index.reranking import accepted_scores, check_min_score, pair_scores

# The leader and the score of each text that has one, by position in the list of distinct texts.
Found: TypeAlias = dict[int, tuple[int, float]]

# examples/choose_threshold.py prints the precision and recall around this cosine.
_THRESHOLD_ALONE = 0.95
# Nearly all paraphrases reach this cosine, so the verdict is left to the reranker.
_THRESHOLD_FOR_RERANKER = 0.5
_CANDIDATES_FOR_RERANKER = 10
_ROWS_PER_RERANKING = 256


class DuplicateGroup(NamedTuple):
    """A representative's position, its duplicates' positions, and each one's score against it."""

    representative: int
    duplicates: list[int]
    scores: list[float]


class Corpus(NamedTuple):
    """Texts, what `encoder=` was given or made of that, and any unit vectors at hand."""

    texts: list[str]
    encoder: Any
    is_fitted: bool = False
    vectors: Any = None


@dataclass(frozen=True)
class Settings:
    """The options of `find_duplicates`, checked."""

    threshold: float | None
    strict: bool | None
    reranker: Any
    min_score: float | None
    verbose: bool = True

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 < self.threshold <= 1:
            raise ValueError(f"threshold is a cosine, above 0 and up to 1; got {self.threshold}.")
        if self.reranker is None and self.min_score is not None:
            raise ValueError("min_score applies to a reranker; for cosines, use threshold.")
        check_min_score(self.min_score, self.reranker)


def copy_key(text: str) -> str:
    """Return what texts have in common that differ only in case or spacing."""
    words = unicodedata.normalize("NFC", text).split()
    return " ".join([word if word.islower() else lower(word) for word in words])


class _Job:
    """The distinct texts of one call, and the ways to find their leaders.

    With a reference, the first `n_reference` texts are its own, and only they can lead.
    """

    def __init__(self, corpus: Corpus, others: list[str] | None, settings: Settings) -> None:
        self.corpus, self.settings = corpus, settings
        self.all_texts = corpus.texts + (others or [])
        first_rows: dict[str, int] = {}
        # The first row with each row's text, but for case and spacing; -1 for a blank.
        self.originals = [
            first_rows.setdefault(key, row) if key else -1
            for row, key in enumerate(map(copy_key, self.all_texts))
        ]
        self.rows = list(first_rows.values())
        self.texts = [self.all_texts[row] for row in self.rows]
        self.is_within = others is None
        self.n_reference = 0 if others is None else sum(r < len(corpus.texts) for r in self.rows)
        self.queries = range(self.n_reference, len(self.texts))

    @functools.cached_property
    def _encoder(self) -> Any:
        texts, encoder, is_fitted, _ = self.corpus
        if encoder is None:  # Its cosines do not depend on the corpus.
            return SIFTransformer(n_components=0).fit(texts[:1])
        return encoder if is_fitted else fit_encoder(unfitted(encoder), texts)

    def find(self) -> Found:
        if not self.queries or not (self.is_within or self.n_reference):
            return {}
        strict, reranker = self.settings.strict, self.settings.reranker
        if strict or (strict is None and reranker is None):
            return self._by_strict_rule()
        return self._by_cosine() if reranker is None else self._by_reranker()

    def _by_strict_rule(self) -> Found:
        matcher = Matcher(self.texts, self.settings.verbose)
        for row in range(self.n_reference):
            matcher.add_representative(row)
        can_refuse = self.settings.threshold is not None or self.settings.reranker is not None
        pairs: list[tuple[int, int]] = []
        # "carx" may lead "card" or "cart", but not both: a group reads a misspelling in one way.
        read_as: dict[int, dict[str, str]] = defaultdict(dict)
        for row in progress_bar("Comparing", self.queries, show=self.settings.verbose):
            for leader, corrected in matcher.matches(row):
                settled = read_as[leader]
                if any(settled.get(token, word) != word for token, word in corrected.items()):
                    continue
                if can_refuse and self._strict_scores([(leader, row)])[0] == -np.inf:
                    continue
                if self.is_within:
                    settled.update(corrected)
                pairs.append((leader, row))
                break
            else:
                if self.is_within:
                    matcher.add_representative(row)
        scores = self._strict_scores(pairs) if pairs else []
        return {row: (leader, score) for (leader, row), score in zip(pairs, scores, strict=True)}

    def _strict_scores(self, pairs: list[tuple[int, int]]) -> list[float]:
        """Score pairs that the rule accepts; minus infinity if `threshold` or `reranker` do not."""
        settings = self.settings
        texts = [(self.texts[leader], self.texts[row]) for leader, row in pairs]
        vectors = unit_vectors(self._encoder, [text for pair in texts for text in pair])
        cosines = np.minimum((vectors[::2] * vectors[1::2]).sum(axis=1), 1)
        scores = cosines
        if settings.reranker is not None:
            scores = accepted_scores(settings.reranker, texts, settings.min_score)
        if settings.threshold is not None:
            scores = np.where(cosines >= settings.threshold - ROUNDING, scores, -np.inf)
        return list(scores.tolist())

    @functools.cached_property
    def _own_texts(self) -> list[str]:
        """The texts without what most rows of either collection share."""
        sides = self.texts[: self.n_reference], self.texts[self.n_reference :]
        runs = shared_runs(sides[0]) | shared_runs(sides[1])
        return [without_runs(text, runs) for text in self.texts] if runs else self.texts

    def _vectors(self) -> tuple[Any, Any]:
        """Return the unit vectors of the queries, and of the reference if there is one."""
        encode = functools.partial(unit_vectors, self._encoder)
        n_in_corpus = self.n_reference or len(self.texts)
        if self.corpus.vectors is not None and self._own_texts is self.texts:
            of_corpus = self.corpus.vectors[self.rows[:n_in_corpus]]
        else:
            of_corpus = encode(self._own_texts[:n_in_corpus])
        if self.is_within:
            return of_corpus, None
        return encode(self._own_texts[n_in_corpus:]), of_corpus

    def _by_cosine(self) -> Found:
        threshold = self.settings.threshold or _THRESHOLD_ALONE
        queries, base = self._vectors()
        leaders, cosines = exact_leaders(queries, base, threshold, self.settings.verbose)
        return {
            row: (leader, min(cosine, 1.0))
            for row, leader, cosine in zip(
                self.queries, leaders.tolist(), cosines.tolist(), strict=True
            )
            if leader >= 0
        }

    def _candidates(self) -> dict[int, list[int]]:
        """Return the nearest earlier texts of each query."""
        queries, base = self._vectors()
        searched = queries if base is None else base
        rows, cosines = nearest_rows(
            queries,
            searched,
            is_filled(searched),
            _CANDIDATES_FOR_RERANKER,
            self.settings.verbose,
            earlier_only=self.is_within,
        )
        rows[cosines < (self.settings.threshold or _THRESHOLD_FOR_RERANKER) - ROUNDING] = -1
        return {
            query: [row for row in near if row >= 0]
            for query, near in zip(self.queries, rows.tolist(), strict=True)
        }

    def _by_reranker(self) -> Found:
        settings, texts, candidates = self.settings, self._own_texts, self._candidates()
        found: Found = {}
        scores: dict[tuple[int, int], float] = {}

        def leaders_near(row: int) -> list[int]:
            # A neighbour that is itself a duplicate stands for its representative.
            return sorted({found[near][0] if near in found else near for near in candidates[row]})

        def judge(rows: range) -> None:
            new = [(at, row) for row in rows for at in leaders_near(row) if (at, row) not in scores]
            pairs = [(texts[leader], texts[row]) for leader, row in new]
            verdicts = accepted_scores(settings.reranker, pairs, settings.min_score)
            scores.update(zip(new, verdicts.tolist(), strict=True))

        blocks = spans(self.queries.start, self.queries.stop, _ROWS_PER_RERANKING)
        for block in progress_bar("Judging", blocks, show=settings.verbose):
            scores.clear()
            judge(range(block.start, block.stop))  # One large call scores nearly all it will need.
            for row in range(block.start, block.stop):
                judge(range(row, row + 1))
                verdicts = {leader: scores[leader, row] for leader in leaders_near(row)}
                best = max(verdicts, key=verdicts.__getitem__, default=None)
                if best is not None and verdicts[best] > -np.inf:
                    found[row] = best, verdicts[best]
        return found


def group_duplicates(
    corpus: Corpus, others: list[str] | None, settings: Settings
) -> list[DuplicateGroup]:
    """Group the rows of `others`, or else the corpus's own, under the rows that they repeat."""
    job = _Job(corpus, others, settings)
    found = {job.rows[at]: (job.rows[leader], score) for at, (leader, score) in job.find().items()}
    first_row = 0 if others is None else len(corpus.texts)
    originals = dict(enumerate(job.originals[first_row:], first_row))
    copies = {
        row: original
        for row, original in originals.items()
        if original not in (-1, row) and original not in found and original < len(corpus.texts)
    }
    copied = sorted(set(copies.values()))
    self_scores = dict.fromkeys(copied, 1.0)
    if settings.reranker is not None:
        pairs = [(corpus.texts[row], corpus.texts[row]) for row in copied]
        self_scores = dict(zip(copied, pair_scores(settings.reranker, pairs).tolist(), strict=True))
    groups: dict[int, DuplicateGroup] = {}
    for row, original in originals.items():
        if row in copies or original in found:
            leader, score = found.get(original) or (original, self_scores[original])
            group = groups.setdefault(leader, DuplicateGroup(leader, [], []))
            group.duplicates.append(row - first_row)
            group.scores.append(score)
    return sorted(groups.values())
