"""Finding the few records that each one may be, through the rare keys that they share."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._core.batching import spans
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._records.cells import CODE, TEXT
from sklearn_sts._records.records import Column, Records, run_together
from sklearn_sts._text.folding import Places
from sklearn_sts._text.hashing import Hashes, combine, hash_words
from sklearn_sts._text.names import listed_forms
from sklearn_sts._vectors.lookup import offsets_of

# A key that more records hold is not followed, so that time grows in step with the rows. A small
# frame can afford more: up to so many holders times records.
MOST_HOLDERS, _AFFORDABLE_WORK = 20, 20_000_000
# A large frame of longer records does without loose keys, as enough words are spelt alike.
LARGE_FRAME, _WORDS_OF_LONG_RECORD = 20_000, 5
_LEAST_SHARES_OF_BEST = 0.3, 0.65
_RECORDS_PER_CHUNK = 8192
# A record's number takes the place of the low bits of each of its keys.
_RECORD_MASK = np.uint64((1 << 26) - 1)


class Pairs(NamedTuple):
    """Two arrays of records, and a score for each pair."""

    firsts: Places
    seconds: Places
    scores: NDArray[Any]

    @classmethod
    def of(cls, chunks: list["Pairs"]) -> "Pairs":
        return cls(*map(np.concatenate, zip(*chunks, strict=True)))

    def where(self, chosen: NDArray[Any] | slice) -> "Pairs":
        return Pairs(*(field[chosen] for field in self))

    def best(self, k: int) -> "Pairs":
        """Keep the `k` highest pairs of each first record, in order."""
        pairs = self.where(np.lexsort((self.seconds, -self.scores, self.firsts)))
        return pairs.where(
            np.arange(len(pairs.firsts)) < pairs.firsts.searchsorted(pairs.firsts) + k
        )


NO_PAIRS = Pairs(np.zeros(0, int), np.zeros(0, int), np.zeros(0))


def _hashed(words: Any) -> Hashes:
    return hash_words(list(words), strip_accents=False)


def _loose_keys(column: Column, n_right: int) -> list[Hashes]:
    """Return keys that each word shares with those that are spelt nearly like it, or lie near."""
    words, listed = column.vocabulary.tolist(), listed_forms()
    sizes = [3 if column.kind == TEXT else len(word) // 2 for word in words]
    keys = [_hashed(word[:size] + "-" for word, size in zip(words, sizes, strict=True))]
    keys += [_hashed("-" + word[-size:] for word, size in zip(words, sizes, strict=True))]
    if column.kind == TEXT:
        keys += [_hashed(f"{word[0]}-{word[-1]}" for word in words)]
        keys += [_hashed(min(listed.get(word, [word])) for word in words)]
    elif column.kind != CODE:
        known = np.unique(column.values[column.words[column.places(np.arange(n_right))[1]]])
        keys += [
            known.searchsorted(column.values, side).astype(np.uint64) for side in ("left", "right")
        ]
    return keys


def _keys(records: Records, is_loose: bool) -> Iterator[tuple[Places, Hashes]]:
    """Yield records and a key of each: all its words, each word, and each two neighbours."""
    filled, found = np.flatnonzero(records.sizes), []
    for column in records.columns:
        owners, places = column.places(filled)
        words = column.words[places]
        found.append([filled[owners], column.hashes[words]])
        if is_loose:
            for keys in _loose_keys(column, records.n_right):
                yield filled[owners], keys[words]
            found[-1].append(_hashed(word[0] for word in column.vocabulary)[words])
        if is_loose and column.kind == TEXT:
            acronyms = run_together(column.initials[words], owners, len(filled))
            is_long = np.fromiter(map(len, acronyms), int) > 1
            yield filled[is_long], _hashed(acronyms[is_long])
    holders, hashes, *initials = map(np.concatenate, zip(*found, strict=True))
    order = holders.argsort(kind="stable")
    is_pair = np.diff(holders[order]) == 0
    first, second = order[:-1][is_pair], order[1:][is_pair]
    yield from [(filled, records.forms[filled]), (holders, hashes)]
    yield holders[first], combine(hashes[first], hashes[second])
    for letters in initials:  # "R. Tennant" is also near "Rachel Tennant", and "Rachel Tenant".
        yield holders[first], combine(letters[first], hashes[second])
        yield holders[first], combine(hashes[first], letters[second])


class KeyIndex:
    """Which records hold each key."""

    def __init__(self, records: Records) -> None:
        n_right, is_long = (
            records.n_right,
            records.sizes[: records.n_known].mean() >= _WORDS_OF_LONG_RECORD,
        )
        is_loose = n_right < LARGE_FRAME or not is_long
        # Common words are not followed, so among many columns, equal cells are counted as well.
        self.counts_cells = not is_loose and len(records.columns) > 3
        self._cells = np.column_stack(
            [column.forms.astype(np.uint32) for column in records.columns]
        )
        keys = _keys(records, is_loose)
        entries = np.concatenate(
            [
                (key ^ records.blocks[at]) * np.uint64(0x9E3779B97F4A7C15) & ~_RECORD_MASK
                | at.astype(np.uint64)
                for at, key in keys
            ]
        )
        entries.sort()
        entries = entries[np.append(True, entries[1:] != entries[:-1])[: len(entries)]]
        holders = (entries & _RECORD_MASK).astype(np.int32)
        starts = np.flatnonzero(
            np.append(True, entries[1:] ^ entries[:-1] > _RECORD_MASK)[: len(entries)]
        )
        sizes = np.diff(starts, append=len(entries))
        counts = np.add.reduceat(holders < n_right, starts, dtype=np.int32)
        weights = np.log((n_right + 1) / np.maximum(counts, 1), dtype=np.float32)
        totals = np.bincount(holders, weights.repeat(sizes), len(records.sizes))
        most = max(
            MOST_HOLDERS * (5 if is_loose else 1), _AFFORDABLE_WORK * is_loose // (n_right + 1)
        )
        # A record that is on both sides needs its own keys; within one frame, they lead nowhere.
        is_kept = (counts > 0) & (counts <= most) & (sizes > (len(records.sample) == 0))
        holders, offsets = holders[is_kept.repeat(sizes)], offsets_of(sizes[is_kept])
        # A product of these two is the share of their keys' weight that two records have in common.
        scales = totals[holders].astype(np.float32) ** -0.5
        by_key = sparse.csr_array(
            (scales, holders, offsets.astype(np.int32)), (len(offsets) - 1, len(totals))
        )
        self._by_key, self._by_record = by_key[:, :n_right], by_key.T.tocsr()
        self._by_record.data *= weights[is_kept][self._by_record.indices]

    def _share_of_equal_cells(self, pairs: Pairs) -> Any:
        ours, theirs = (self._cells.take(side, axis=0) for side in pairs[:2])
        are_filled, ones = (ours != 0) & (theirs != 0), np.ones(ours.shape[1], np.float32)
        return ((ours == theirs) & are_filled) @ ones / (are_filled @ ones + 1)

    def find(
        self,
        asked: Places,
        k: int,
        floor: float = 0,
        *,
        is_within: bool = False,
        is_wide: bool = False,
    ) -> Pairs:
        """Return each record's `k` best above `floor`, and unless `is_wide`, near its best."""

        def search(chunk: slice) -> Pairs:
            shared = self._by_record[asked[chunk]] @ self._by_key
            pairs = Pairs(
                np.repeat(asked[chunk], np.diff(shared.indptr)), shared.indices, shared.data
            )
            if self.counts_cells:
                pairs.scores[:] += self._share_of_equal_cells(pairs)
            if is_within:
                pairs.scores[pairs.firsts == pairs.seconds] = 0
            best = np.maximum.reduceat(np.append(pairs.scores, 0), shared.indptr[:-1])
            least = np.maximum(
                _LEAST_SHARES_OF_BEST[self.counts_cells] * best * (not is_wide), floor
            )
            is_near = pairs.scores > np.repeat(least, np.diff(shared.indptr))
            return pairs.where(np.flatnonzero(is_near)).best(k)

        return Pairs.of(map_chunks(search, spans(0, len(asked), _RECORDS_PER_CHUNK) or [slice(0)]))
