"""From candidates to the confidence that each pair is one thing.

One small network scores a pair by its own facts. A second sees that score beside the scores of the
pair's rivals, for a join or for grouping. Records of several columns and lone names each have their
own networks, which `resources/build_matching.py` fits.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from sklearn_sts._core.batching import spans
from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._core.tensor_files import read_tensors
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._records.candidates import LARGE_FRAME, KeyIndex, Pairs
from sklearn_sts._records.cells import Strings
from sklearn_sts._records.evidence import ADDED, ALIKE, FEW, REPLACED, SCANT, SHARED, Evidence
from sklearn_sts._records.likeness import ROUNDED
from sklearn_sts._records.records import Records
from sklearn_sts._text.hashing import Hashes, combine
from sklearn_sts._vectors.lookup import offsets_of

NETWORKS = BUNDLED / "matching.safetensors"
# The least confidence of a match by default, and the log-odds below which a pair is no rival.
CONVINCING, HOPELESS = 0.5, -7.0
N_CANDIDATES, N_SAMPLED = 8, 5000
_SHARE_GIVEN_UP, _USUAL_FLOOR = 0.005, 0.3
# "Acme Cars" may be a new name of "Acme Tools", and in the training tables it often is. But nobody
# would match them unasked, or merge "Pixel 7" with "Pixel 7 Pro". These log-odds are taken off, in
# large frames and in small ones.
_DOUBTS = 1, 5
# The highest confidence of records that have the same words, and of any others.
_SAME_WORDS, _OTHER_WORDS = 0.99, 0.98
_PAIRS_PER_CHUNK = 16_384

_weights = functools.cache(lambda: read_tensors(NETWORKS)[0])


def log_odds(network: str, *facts: NDArray[np.float32], weights: Any = None) -> NDArray[np.float32]:
    network = network.replace("value", "record")
    first, bias, second, offset = (
        (weights or _weights())[f"{network}.{layer}"] for layer in range(4)
    )

    def score(rows: slice) -> Any:
        # In single precision, a pair's place in the batch would round its score, and so break ties.
        hidden = np.hstack([some[rows] for some in facts], dtype=float) @ first + bias
        return (np.maximum(hidden, 0) @ second + offset).astype(np.float32)

    return np.hstack(map_chunks(score, spans(0, len(facts[0]), 2048) or [slice(0)], uses_blas=True))


def sample_of(rows: Strings) -> Strings:
    """Choose distinct rows by their hashes, so that a sample of samples is that of the whole."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(rows, dtype=object), False, categorize=False)
    return rows[np.unique(hashes, return_index=True)[1][:N_SAMPLED]]


class Claims(NamedTuple):
    """Each record that is claimed, the hash of the claimant's words, and the claim's score."""

    records: NDArray[Any]
    forms: Hashes
    scores: NDArray[Any]

    def strongest(self, *others: "Claims") -> "Claims":
        """Keep the three highest claims to each record. Those in the same words are one."""
        records, forms, scores = map(np.concatenate, zip(self, *others, strict=True))
        order = np.argsort(records - expit(scores, dtype=float))
        order = order[~pd.Index(combine(forms, records.astype(np.uint64))[order]).duplicated()]
        order = order[np.arange(len(order)) < records[order].searchsorted(records[order]) + 3]
        return Claims(records[order], forms[order], scores[order])

    def rivals(self, strongest: "Claims", floor: float) -> list[NDArray[Any]]:
        """Return the score of each claim's best rival, and that of the third claim."""
        counts = np.bincount(strongest.records)
        firsts, counts = offsets_of(counts)[self.records], counts[self.records]
        scores = strongest.scores.clip(floor)
        best, second, third = (
            np.where(rank < counts, scores.take(firsts + rank, mode="clip"), floor)
            for rank in range(3)
        )
        return [np.where(strongest.forms[firsts] == self.forms, second, best), third]


class Candidates(NamedTuple):
    """Pairs with their log-odds, the forms of their first and second records, and their facts."""

    pairs: Pairs
    forms: Hashes
    facts: NDArray[np.float32]
    keys: str

    def claims(self, side: int = 1, fact: int | None = None) -> Claims:
        scores = self.pairs.scores if fact is None else self.facts[:, fact]
        return Claims(self.pairs[side], self.forms[1 - side], scores)

    def in_context(self, is_within: bool, claims: Claims | None = None) -> NDArray[np.float32]:
        """Return each pair's log-odds, and its lead over its rivals on either side."""

        def leads(fact: int | None) -> list[NDArray[Any]]:
            own, other = self.claims(0, fact), self.claims(1, fact)
            floor = HOPELESS if fact is None else 0
            if not is_within:
                return [own.scores - rival for rival in own.rivals(own.strongest(), floor)]
            strongest = own.strongest(other)  # Each record is on both sides; neither comes first.
            both = own.rivals(strongest, floor), other.rivals(strongest, floor)
            return [*(own.scores - np.minimum(*both)), *(own.scores - np.maximum(*both))]

        is_large = len(self.facts) > _PAIRS_PER_CHUNK
        by_odds, by_words = map_chunks(leads, [None, SHARED], parallel=is_large)
        context = [self.pairs.scores, *by_odds, *by_words]
        if not is_within:
            other = self.claims()
            context += [
                other.scores - rival
                for rival in other.rivals(claims or other.strongest(), HOPELESS)
            ]
        context += [np.tanh(lead / 2) for lead in context[1:]]
        return np.stack(context, axis=1, dtype=np.float32)

    def confident(self, is_within: bool = False, claims: Claims | None = None) -> Pairs:
        """Give each pair its confidence. `claims` are those of all partitions, if any."""
        if self.keys == "value":  # With nothing to back it, the next id or date is another thing.
            alike = self.facts[:, ALIKE].astype(float)
            scores = np.where(alike > ROUNDED - 0.015, alike, CONVINCING * alike)
        else:
            facts = self.facts, self.in_context(is_within, claims)
            replaced, added, scant, few = self.facts[:, [REPLACED, ADDED, SCANT, FEW]].T
            is_tied = few * np.clip(1.5 - facts[1][:, 1] / 2, 0, 1)
            doubts = np.max([replaced, scant, added if is_within else is_tied], axis=0)
            doubts = doubts * np.interp(few, [0, 1], _DOUBTS)
            network = f"{self.keys}.{'group' if is_within else 'join'}"
            scores = expit(log_odds(network, *facts) - doubts)
        is_same = [self.pairs.firsts == self.pairs.seconds, self.forms[0] == self.forms[1]]
        scores = np.select(is_same, [1, _SAME_WORDS], scores * _OTHER_WORDS)
        return self.pairs._replace(scores=scores)


def compared(
    records: Records, index: KeyIndex, is_thrifty: bool
) -> tuple[Pairs, NDArray[np.float32]]:
    """Return candidates and their facts: for the left records, or if there are none, the right."""
    is_within = len(records.sample) == 0
    asked = np.flatnonzero(np.bincount(records.right if is_within else records.left))
    sample = asked[:: 1 + len(asked) // N_SAMPLED] if is_within else np.unique(records.sample)
    seen, floor = index.find(sample, 3, is_within=is_within), 0
    evidence = Evidence(records, seen, is_within)
    if is_thrifty:  # Few of the sample's matches were found by less than this.
        scores = seen.scores[log_odds(f"{records.keys}.pair", evidence.of(seen)) > 0]
        floor = np.quantile(
            np.append(scores, _USUAL_FLOOR * (1 if index.counts_cells else 0.2)),
            _SHARE_GIVEN_UP,
            method="lower",
        )
    k = 2 if index.counts_cells and not is_within else N_CANDIDATES
    pairs = index.find(asked, k, floor, is_within=is_within)
    if is_within:
        ends = np.sort(pairs[:2], axis=0)
        once = np.unique(ends[0] * records.n_right + ends[1], return_index=True)[1]
        pairs = Pairs(ends[0], ends[1], pairs.scores).where(once)
    # The facts are the largest array of the job, so the chunks are written in place.
    facts = np.empty((len(pairs.firsts), evidence.of(pairs.where(slice(0))).shape[1]), np.float32)
    chunks = spans(0, len(facts), _PAIRS_PER_CHUNK) or [slice(0)]
    map_chunks(lambda chunk: np.copyto(facts[chunk], evidence.of(pairs.where(chunk))), chunks)
    return pairs, facts


def find_candidates(records: Records, index: KeyIndex) -> Candidates:
    pairs, facts = compared(records, index, records.n_right >= LARGE_FRAME)
    pairs = pairs._replace(scores=log_odds(f"{records.keys}.pair", facts))
    return Candidates(pairs, records.forms[np.array(pairs[:2])], facts, records.keys)
