"""BM25 with near spellings, as a share of what a query would score against itself.

The passages are counted in blocks, whose bounds depend only on how many there are. So a corpus
that grows recounts only its last blocks, and still scores as if it had been counted at once.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from sklearn_sts._index.near_terms import Matches, NearTerms, looked_up, strongest
from sklearn_sts._index.scoring import Corpus, Scoring
from sklearn_sts._index.sparse_rows import SparseRows
from sklearn_sts._text.hashing import Hashes, hash_words
from sklearn_sts._text.names import acronym, name_words
from sklearn_sts._text.terms import Vocabulary, count_terms

# A block ends at the last multiple of each of these.
_BLOCK_STEPS = (1 << 21, 1 << 15, 1 << 9, 1)
# Above 1, rare terms count for more than in BM25, which helped on names and on abstracts.
_RARITY_POWER = 1.5
# A small corpus cannot show that "what" and "the" say little.
_FUNCTION_WORD_WEIGHT = 0.2
# A function word with less of a query's weight is left out: it would take most of the time.
_SLIGHT_SHARE = 0.01
_MOST_TERMS_IN_NAMES, _ACRONYM_LIKENESS = 20, 0.7


class Lookups(NamedTuple):
    """The way from queries to their terms, from those to a block's, and on to its passages."""

    weights: SparseRows
    near: SparseRows
    postings: SparseRows
    start: int
    stop: int


def _acronyms(texts: list[str]) -> Hashes:
    offsets, numbers, words, is_aside = name_words(texts)
    main_words = np.where(is_aside, "", np.array(words, object)[numbers]).tolist()
    found = (acronym(main_words[start:end]) for start, end in itertools.pairwise(offsets.tolist()))
    return hash_words([letters * (len(letters) > 1) for letters in found], strip_accents=False)


def _are_names(texts: list[str], counts: sparse.csr_array, vocabulary: Vocabulary) -> bool:
    """Tell a list of names from prose. One "of" or "Inc." among a few titles proves nothing."""
    if counts.nnz > _MOST_TERMS_IN_NAMES * len(texts):
        return False
    if np.count_nonzero(vocabulary.is_function_word()[counts.indices]) > counts.nnz / 5 + 2:
        return False
    return sum(text.endswith((".", "?", "!")) for text in texts) <= len(texts) / 2 + 2


def _halfway(scoring: Scoring, relative_lengths: Any) -> Any:
    """Return the count at which a term has half of its full strength."""
    return scoring.saturation * (1 - scoring.length_share * (1 - relative_lengths))


class _Block:
    """The passages that hold each term. What is usual is learned from the `first` block."""

    def __init__(self, passages: list[str], scoring: Scoring, first: "_Block | None") -> None:
        counts, vocabulary = count_terms(passages)
        lengths = counts @ np.ones(counts.shape[1], np.float32)
        self.n_filled = int(np.count_nonzero(lengths))
        mean_length = max(float(lengths.sum(dtype=np.float64)) / max(self.n_filled, 1), 1)
        self.mean_length: float = first.mean_length if first else mean_length
        has_names = first.has_names if first else _are_names(passages, counts, vocabulary)
        self.has_names: bool = has_names
        postings = counts.T.tocsr()
        del counts
        postings.sum_duplicates()
        halfway = _halfway(scoring, lengths / self.mean_length)
        postings.data /= postings.data + halfway[postings.indices]
        self.n_holders = np.diff(postings.indptr)
        self.terms: NearTerms = NearTerms(vocabulary, has_names, first.terms if first else None)
        if has_names:  # Each name's acronym is one more term, of middling strength.
            numbers, acronyms = pd.factorize(_acronyms(passages))
            holders = np.full(len(numbers), 0.5, np.float32), (numbers, np.arange(len(numbers)))
            postings = sparse.vstack([postings, sparse.csr_array(holders)], "csr")
            self._acronyms = pd.Index(acronyms)
        self.postings = SparseRows.of(postings)

    def acronym_matches(self, terms: Hashes, acronyms: Hashes) -> Matches:
        """Match asked terms with acronyms, and then queries' acronyms with terms."""
        places = self._acronyms.get_indexer(terms)
        places[places >= 0] += len(self.n_holders)
        places = np.append(places, self.terms.hashes.get_indexer(acronyms))
        return looked_up(places, _ACRONYM_LIKENESS)


class WordIndex:
    """A corpus's blocks. Those of an `earlier` index, of its first passages, are used again."""

    def __init__(self, passages: Any, scoring: Scoring, earlier: "WordIndex | None") -> None:
        self._scoring, first = scoring, None
        self._blocks: dict[tuple[int, int], _Block] = {}
        ends = sorted({0, *(len(passages) // step * step for step in _BLOCK_STEPS)})
        for start, stop in itertools.pairwise(ends):
            counted = earlier._blocks.get((start, stop)) if earlier else None
            block = counted or _Block(passages[start:stop].tolist(), scoring, first)
            self._blocks[start, stop], first = block, first or block
        n_passages = max(sum(block.n_filled for block in self._blocks.values()), 1)
        self.corpus = Corpus(n_passages, block.mean_length, block.has_names)
        # pandas fills its hash maps on first use, and does not promise that threads can share that.
        self.read(["some words"])

    def _weigh(self, counts: sparse.csr_array, vocabulary: Vocabulary, n_holders: Any) -> None:
        """Turn queries' counts into weights, by which each would score 1 against itself."""
        n_imagined = self._scoring.n_imagined_passages
        is_function_word = vocabulary.is_function_word()
        is_a_or_i = np.isin(vocabulary.hashes, hash_words(["a", "i"], strip_accents=False))
        n_holders += (is_function_word | is_a_or_i) * n_imagined / 2
        odds = (self.corpus.n_passages + n_imagined + 1) / (n_holders + 0.5)
        weights = np.log(odds) ** _RARITY_POWER
        weights[is_function_word] *= _FUNCTION_WORD_WEIGHT
        queries = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        lengths = np.bincount(queries, counts.data)[queries] / self.corpus.mean_length
        strengths = counts.data / (counts.data + _halfway(self._scoring, lengths))
        counts.data *= weights[counts.indices]
        is_slight = counts.data < _SLIGHT_SHARE * np.bincount(queries, counts.data)[queries]
        counts.data[is_slight & is_function_word[counts.indices]] = 0
        counts.data /= np.maximum(np.bincount(queries, counts.data * strengths), 1e-30)[queries]
        counts.eliminate_zeros()

    def read(self, texts: list[str]) -> tuple[Vocabulary, sparse.csr_array, list[Lookups]]:
        """Return the terms of queries, their weights, and their matches in each block."""
        weights, vocabulary = count_terms(texts)
        weights.sum_duplicates()
        blocks, hashes = list(self._blocks.values()), vocabulary.hashes
        is_known = np.any([block.terms.hashes.get_indexer(hashes) >= 0 for block in blocks], axis=0)
        matches, n_holders = [], np.zeros(len(hashes))
        for block in blocks:
            meant, named = block.terms.match(vocabulary, is_known)
            n_holders += np.bincount(meant[0], block.n_holders[meant[1]] * meant[2], len(hashes))
            matches.append([meant, named])
        self._weigh(weights, vocabulary, np.minimum(n_holders, self.corpus.n_passages))
        asked = weights
        if self.corpus.has_names:  # A query's acronym is a term with the weight of all the others.
            asked = sparse.hstack([weights, sparse.diags_array(weights.sum(axis=1))], "csr")
            acronyms = _acronyms(texts)
            for block, found in zip(blocks, matches, strict=True):
                found.append(block.acronym_matches(hashes, acronyms))
        lookups = []
        for (bounds, block), found in zip(self._blocks.items(), matches, strict=True):
            terms, known, likeness = strongest(*found)
            offsets = terms.searchsorted(np.arange(asked.shape[1] + 1)).astype(np.uint64)
            near = SparseRows(offsets, known.astype(np.uint32), likeness)
            lookups.append(Lookups(SparseRows.of(asked), near, block.postings, *bounds))
        return vocabulary, weights, lookups
