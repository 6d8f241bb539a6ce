"""The facts about a pair of records from which a network tells whether they are one thing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._records.candidates import Pairs
from sklearn_sts._records.cells import CODE, KINDS, TEXT
from sklearn_sts._records.likeness import match_words, spelt_alike
from sklearn_sts._records.records import Column, Records
from sklearn_sts._vectors.lookup import offsets_of

# The levels at which two cells agree, and how often each is expected between true partners.
# That belief counts as much as a few pairs of the frames' own.
_LEVELS = np.array([0.1, 0.3, 0.5, 0.7, 0.9, 0.999])
_PRIOR_PAIRS = 8 * np.array([0.06, 0.02, 0.04, 0.06, 0.1, 0.07, 0.65])
_PRIOR_WORDS = 3
# The first facts of a pair: the share of its words' weight that is matched; that weight; whether
# short records each have a word that the other lacks; whether one does; whether only one lesser
# column could be compared; and how few records there are to learn from.
ALIKE, SHARED, REPLACED, ADDED, SCANT, FEW = range(6)


class _Comparison:
    """One column of some pairs. `alike` is 0 where a cell is missing."""

    def __init__(self, column: Column, pairs: Pairs, letters: Any) -> None:
        records = np.append(pairs.firsts, pairs.seconds)
        self.owners, self.places, self.likeness = match_words(column, records, letters)
        self.pairs, weights = self.owners % max(len(pairs.firsts), 1), column.weights[self.places]
        self.total = np.bincount(self.pairs, weights, len(pairs.firsts))
        self.shared = np.bincount(self.pairs, weights * self.likeness, len(pairs.firsts))
        self.alike = self.shared / (self.total + 1e-12)


class _Habits:
    """How a column differs between the pairs that are sure, and what each word is to its cell."""

    def __init__(self, column: Column, seen: _Comparison, sureness: NDArray[Any]) -> None:
        levels = _LEVELS.searchsorted(seen.alike)
        shares = np.bincount(levels, sureness * (seen.total > 0), len(_PRIOR_PAIRS)) + _PRIOR_PAIRS
        shares /= shares.sum()
        self.reliability = (shares @ np.append(0, _LEVELS + 0.1).clip(max=1)) ** 2
        self.conflicts = -np.log(np.cumsum(shares))  # How seldom partners agree this little.
        times, missed = (
            np.bincount(column.words[seen.places], sureness[seen.pairs] * share, len(column.counts))
            for share in (1, 1 - seen.likeness)
        )
        # A word such as "magazine" may be one that partners often lack. Once shows nothing.
        firmness = 1 - np.maximum(missed - 1, 0) / (times + _PRIOR_WORDS)
        words, weights, is_main = column.words, column.weights, ~column.is_aside
        is_first = np.zeros(len(words) + 1, bool)
        is_first[column.offsets] = True
        is_familiar = np.minimum((column.counts > 2) + 2 * (1 - column.rarity), 1)
        traits = [weights, weights * firmness[words] ** 2, weights * column.is_aside]
        traits += [weights * is_familiar[words], column.rarity[words] ** 2 * is_main]
        traits += [is_main / np.maximum(column.counts[words] - 1, 1), column.is_number[words]]
        traits += [is_first[:-1], is_first[1:] & is_main, np.ones(len(words))]
        self.traits = np.stack(traits, axis=1, dtype=np.float32)


class Evidence:
    """What two frames show of themselves, given the candidates of a sample of their records."""

    def __init__(self, records: Records, sample: Pairs, is_within: bool) -> None:
        self._records = records
        texts = [column.letters[column.cells] for column in records.columns if column.kind == TEXT]
        self._letters = sum(texts[1:], texts[0]) if texts else None
        seen = [_Comparison(column, sample, self._letters) for column in records.columns]
        shared, total = np.sum([(one.shared, one.total) for one in seen], axis=0, dtype=float)
        alike = shared / (total + 1e-12)
        # A pair is sure if it is close, and in a join, clearly closer than the record's next.
        order = np.lexsort((sample.seconds, -alike, sample.firsts))
        is_best, alike = np.diff(sample.firsts[order], prepend=-1) != 0, alike[order]
        leads = 1 if is_within else alike - np.roll(alike * ~is_best, -1)
        sureness = np.empty(len(order))
        sureness[order] = (
            is_best * np.clip((alike - 0.6) / 0.25, 0, 1) ** 2 * np.minimum(leads / 0.15, 1)
        )
        # Where many left rows have one partner, a rival for it says little.
        repeats = np.maximum(np.bincount(sample.seconds, sureness) - 1, 0).sum()
        self._repeats = (repeats + 2) / (sureness.sum() + 10) * (not is_within)
        self._habits = [
            _Habits(column, one, sureness)
            for column, one in zip(records.columns, seen, strict=True)
        ]

    def of(self, pairs: Pairs) -> NDArray[np.float32]:
        """Return a row of facts for each pair, which are the same with its records exchanged."""
        columns, n_pairs, sides = self._records.columns, len(pairs.firsts), np.array(pairs[:2])
        most_nats = np.log(self._records.n_known + 2)
        best = max(habits.reliability for habits in self._habits)
        words = np.zeros((3, 2 * n_pairs, self._habits[0].traits.shape[1]), np.float32)
        weights, alike, spelling, nats, conflicts = np.zeros((5, len(columns), n_pairs), np.float32)
        filled = np.zeros((2, n_pairs))
        for at, (column, habits) in enumerate(zip(columns, self._habits, strict=True)):
            seen, weight = _Comparison(column, pairs, self._letters), habits.reliability / best
            likeness, is_seen = seen.likeness, seen.total > 0
            offsets = offsets_of(np.bincount(seen.owners, minlength=2 * n_pairs))
            # Sum the traits of the words that are missed, of those nearly matched, and of the rest.
            for summed, shares in zip(
                words,
                ((1 - likeness) ** 2, (likeness > 0.5) & (likeness < 1), likeness**2),
                strict=True,
            ):
                entries = (shares * weight).astype(np.float32), seen.places, offsets
                summed += (
                    sparse.csr_array(entries, (2 * n_pairs, len(column.words))) @ habits.traits
                )
            weight *= np.sqrt(column.mean_weight)
            filled += weight * (column.sizes[sides] > 0)
            weights[at], alike[at], spelling[at] = weight * is_seen, seen.alike, seen.alike
            surprise = np.bincount(
                seen.pairs, column.nats[column.words[seen.places]] * likeness**2, n_pairs
            )
            nats[at] = np.minimum(surprise / 2 / most_nats, 1) * seen.alike
            conflicts[at] = (
                habits.conflicts[_LEVELS.searchsorted(seen.alike)] * is_seen * (len(columns) > 1)
            )
            if column.kind == TEXT:
                differs = np.flatnonzero(is_seen & np.not_equal(*column.forms[sides]))
                spelling[at, differs] = spelt_alike(
                    *column.letters[column.cells[sides[:, differs]]]
                )
        missed, near, shared = words.reshape(3, 2, n_pairs, words.shape[2])
        # The record that lacks less comes first.
        is_turned = (missed[0, :, 0] > missed[1, :, 0])[:, None]
        missed = np.where(is_turned, missed[::-1], missed)
        near, shared, total = near.sum(axis=0), shared.sum(axis=0), weights.sum(axis=0) + 1e-9
        sizes = shared[:, 0] / 2 + 1e-9
        facts = [(alike * weights).sum(axis=0) / total, np.log1p(sizes)]
        is_short = np.clip((7 - shared[:, -1] / 2 - missed[0, :, -1]) / 3, 0, 1)
        lacks = np.clip((missed[:, :, 1] - missed[:, :, 2] - 0.1) / 0.2, 0, 1) * is_short
        heaviest = max(column.mean_weight for column in columns)
        tells = [column.kind == CODE or column.mean_weight > 0.8 * heaviest for column in columns]
        is_scant = ((weights > 0).sum(axis=0) < 2) & ~weights[tells].any(axis=0)
        facts += [lacks.min(axis=0), lacks.max(axis=0), is_scant]
        facts += [np.full(n_pairs, np.clip((7 - most_nats) / 3, 0, 1))]
        facts += [sizes / (sizes + missed[:, :, 0].mean(axis=0) + 1e-6)]
        facts += [side[:, trait] / (side[:, 0] + sizes) for side in missed for trait in (0, 1)]
        is_text = np.array([[column.kind == TEXT] for column in columns])
        facts += [(values * weights).sum(axis=0) / total for values in (spelling, is_text)]
        facts += [np.take_along_axis(alike, weights.argmax(axis=0)[None], 0)[0]]
        facts += [total / (filled.max(axis=0) + 1e-9), conflicts.max(axis=0)]
        facts += [np.full(n_pairs, min(most_nats, 10)), np.full(n_pairs, self._repeats)]
        # Fellegi and Sunter's log-odds, were the columns independent.
        odds = (most_nats * (nats.sum(axis=0) - 1) - conflicts.sum(axis=0)) * (len(columns) > 1)
        facts += [odds.clip(-12, 12)]
        sums = [
            nats.sum(axis=0),
            nats.sum(axis=0) - nats.max(axis=0),
            conflicts.sum(axis=0),
            (weights > 0).sum(axis=0),
        ]
        # Relatives or branches may pass for sure pairs, so the plain count of differences stays.
        apart = (weights > 0) * np.clip(1 - 1.5 * alike, 0, 1) * (len(columns) > 1)
        heavy = np.array([[min(column.mean_weight, 1)] for column in columns]) * apart
        kinds = np.array(
            [[column.kind == kind for column in columns] for kind in KINDS], np.float32
        )
        sums += [heavy.sum(axis=0), *kinds @ apart, *kinds @ nats]
        amounts = np.hstack([np.stack(sums, axis=1), *missed, near, shared], dtype=np.float32)
        return np.hstack([np.stack(facts, axis=1, dtype=np.float32), np.log1p(amounts)])
