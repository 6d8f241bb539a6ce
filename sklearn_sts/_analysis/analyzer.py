"""Analysing a batch of texts with either tagger."""

import collections
import functools
import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._analysis.bags import Bags, make_bags
from sklearn_sts._analysis.traits import (
    MARK,
    OTHER,
    UNTAGGED,
    ClosedClasses,
    Traits,
    closed_classes,
    find_traits,
)
from sklearn_sts._core.jit import kernel
from sklearn_sts._text.folding import END, Codes, Places, fold, to_composed_strings
from sklearn_sts._text.hashing import hash_whole
from sklearn_sts._text.spacy_tokenizer import load_pipeline
from sklearn_sts._text.words import split
from sklearn_sts._wordnet.database import Dictionary, WordNet
from sklearn_sts._wordnet.morphology import ADJECTIVE, ADVERB, NOUN, VERB

LEXICON = "lexicon"

_TAGS = {
    "NOUN": NOUN,
    "PROPN": NOUN,
    "VERB": VERB,
    "AUX": VERB,
    "ADJ": ADJECTIVE,
    "ADV": ADVERB,
    "PUNCT": MARK,
}
# What is remembered takes some tens of megabytes at most. Chunks serve the features of a union;
# texts, which spaCy is slow to tag, serve the folds of a search.
_N_CHUNKS, _LONGEST_CHUNK, _TAGGED_CHARACTERS = 160, 200_000, 8_000_000
# Python's own objects for a tagged text weigh about as much as this many characters.
_TEXT_OVERHEAD = 100
_TAGGED: dict[str, dict[str, Any]] = collections.defaultdict(dict)
_SIZES: collections.Counter[str] = collections.Counter()

# The arguments of `make_bags`.
_Tokens = tuple[Any, ...]


class Analysis(NamedTuple):
    """A batch of texts, as numbered words with their traits."""

    bags: Bags
    traits: Traits
    spellings: Codes
    wordnet: WordNet
    phrases: Places  # As in `Words`.

    def strings(self) -> list[str]:
        """Return each numbered word, folded."""
        return to_composed_strings(self.spellings)


def _tag_with_spacy(texts: list[str], name: str) -> tuple[_Tokens, NDArray[np.int8]]:
    if _SIZES[name] > _TAGGED_CHARACTERS:
        _TAGGED[name], _SIZES[name] = {}, 0
    tagged = _TAGGED[name]
    new = [text for text in dict.fromkeys(texts) if text not in tagged]
    _SIZES[name] += sum(len(text) + _TEXT_OVERHEAD for text in new)
    encodable = (text.encode(errors="replace").decode() for text in new)
    for text, document in zip(new, load_pipeline(name).pipe(encodable), strict=True):
        tagged[text] = [
            (token.text, _TAGS.get(token.pos_, OTHER) if token.pos_ else UNTAGGED)
            for token in document
            if not token.is_space
        ]
    tokens = list(itertools.chain.from_iterable(tagged[text] for text in texts))
    codes = fold([word for word, _ in tokens], strip_accents=False)
    tags = np.array([tag for _, tag in tokens], dtype=np.int8)
    # The same spelling under two tags counts as two words.
    keys = hash_whole(codes, len(tokens)) + tags.astype(np.uint64)
    ends = np.flatnonzero(codes == END)
    offsets = np.cumsum([0, *(len(tagged[text]) for text in texts)])
    return (codes, np.append(0, ends + 1)[:-1], ends, keys, offsets), tags


@kernel
def _analyse(
    tokens: _Tokens, tags: NDArray[np.int8], closed: ClosedClasses, dictionary: Dictionary
) -> tuple[tuple[NDArray[Any], ...], tuple[NDArray[Any], ...], Codes]:
    bags, spellings, first_tokens = make_bags(*tokens)
    return bags, find_traits(spellings, tags, first_tokens, closed, dictionary), spellings


class Analyzer(NamedTuple):
    """A tagger and a WordNet."""

    tagger: str
    wordnet: WordNet

    def analyse(self, texts: list[str]) -> Analysis:
        words = split(fold(texts, strip_accents=False), len(texts))
        tokens, tags = words[:5], np.full(len(words.hashes), UNTAGGED, np.int8)
        if self.tagger != LEXICON:
            tokens, tags = _tag_with_spacy(texts, self.tagger)
        bags, traits, spellings = _analyse(tokens, tags, closed_classes(), self.wordnet.dictionary)
        return Analysis(Bags(*bags), Traits(*traits), spellings, self.wordnet, words.phrases.copy())

    def analyse_once(self, texts: list[str]) -> Analysis:
        """Analyse a chunk, or recall it: this is how features share their analysis."""
        is_long = sum(map(len, texts)) > _LONGEST_CHUNK
        return self.analyse(texts) if is_long else _recall(self, *texts)


@functools.lru_cache(maxsize=_N_CHUNKS)
def _recall(analyzer: Analyzer, *texts: str) -> Analysis:
    return analyzer.analyse(list(texts))


def clear_caches() -> None:
    """Forget every analysed text, as a benchmark must."""
    _recall.cache_clear()
    _TAGGED.clear()
