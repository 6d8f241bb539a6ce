"""Analysing a batch of texts with either tagger."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._analysis.bags import Bags, make_bags
from sklearn_sts._analysis.traits import (
    MARK,
    OTHER,
    UNTAGGED,
    Traits,
    closed_classes,
    find_traits,
)
from sklearn_sts._core.memo import Memo
from sklearn_sts._text.folding import Codes, fold, to_string
from sklearn_sts._text.hashing import hash_whole
from sklearn_sts._text.spacy_tokenizer import load_pipeline
from sklearn_sts._text.splitting import JOIN_CONTRACTIONS, Words, split, whole_words
from sklearn_sts._wordnet.database import WordNet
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
# Both are sized in characters, to hold some tens of megabytes at most. Chunks serve the features
# of a union; texts, which spaCy is slow to tag, serve the folds of a search.
_CHUNKS = Memo(capacity=16_000_000)
_TAGGED_TEXTS = Memo(capacity=8_000_000)
# A tiny chunk counts as this large, so that calls on single pairs leave few entries behind.
_MIN_CHUNK_SIZE = 50_000
# Python's own objects for a tagged text weigh about as much as this many characters.
_TEXT_OVERHEAD = 100


class Analysis(NamedTuple):
    """A batch of texts, as numbered words with their traits."""

    bags: Bags
    traits: Traits
    spellings: Codes
    wordnet: WordNet

    def strings(self) -> list[str]:
        """Return each numbered word, folded."""
        return to_string(self.spellings).split("\0")[:-1]


def _tag_with_spacy(texts: list[str], name: str) -> tuple[Words, NDArray[np.int8]]:
    pipeline = load_pipeline(name)
    tagged = {text: _TAGGED_TEXTS.get((name, text)) for text in texts}
    new = [text for text, tokens in tagged.items() if tokens is None]
    encodable = (text.encode(errors="replace").decode() for text in new)
    for text, document in zip(new, pipeline.pipe(encodable), strict=True):
        tagged[text] = [
            (token.text, _TAGS.get(token.pos_, OTHER) if token.pos_ else UNTAGGED)
            for token in document
            if not token.is_space
        ]
        _TAGGED_TEXTS.put((name, text), tagged[text], len(text) + _TEXT_OVERHEAD)
    tokens = list(itertools.chain.from_iterable(tagged[text] for text in texts))
    codes = fold([word for word, _ in tokens], strip_accents=False)
    tags = np.array([tag for _, tag in tokens], dtype=np.int8)
    # The same spelling under two tags counts as two words.
    keys = hash_whole(codes, len(tokens)) + tags.astype(np.uint64)
    return whole_words(codes, keys, np.cumsum([0, *(len(tagged[text]) for text in texts)])), tags


class Analyzer(NamedTuple):
    """A tagger and a WordNet."""

    tagger: str
    wordnet: WordNet

    def analyse(self, texts: list[str]) -> Analysis:
        if self.tagger == LEXICON:
            words = split(fold(texts, strip_accents=False), len(texts), JOIN_CONTRACTIONS)
            tags = np.full(len(words.hashes), UNTAGGED, np.int8)
        else:
            words, tags = _tag_with_spacy(texts, self.tagger)
        fields, spellings, first_tokens = make_bags(*words[:-1])
        traits = find_traits(
            spellings, tags[first_tokens], closed_classes(), self.wordnet.dictionary
        )
        return Analysis(Bags(*fields), Traits(*traits), spellings, self.wordnet)

    def analyse_once(self, texts: list[str]) -> Analysis:
        """Analyse a chunk, or recall it: this is how features share their analysis."""
        key = (self, *texts)
        if (analysis := _CHUNKS.get(key)) is None:
            analysis = self.analyse(texts)
            _CHUNKS.put(key, analysis, max(sum(map(len, texts)), _MIN_CHUNK_SIZE))
        return analysis


def clear_caches() -> None:
    """Forget every analysed text, as a benchmark must."""
    _CHUNKS.clear()
    _TAGGED_TEXTS.clear()
