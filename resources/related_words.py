"""The words that can take a word's place, from WordNet and from the built-in vectors."""

import collections
import functools
from typing import Any

import numpy as np
from nltk.corpus import wordnet
from sklearn.preprocessing import normalize

from sklearn_sts import WordVectors

N_COMMON_WORDS, N_NEAR_WORDS = 25_000, 8


def _usual_kind(word: str) -> str | None:
    """Return a lemma's most used part of speech, or "name"."""
    uses = collections.Counter()
    for sense in wordnet.lemmas(word):
        kind = "name" if sense.name().istitle() else sense.synset().pos().replace("s", "a")
        uses[kind] += 1 + sense.count()
    return max(uses, key=uses.get, default=None)


@functools.cache
def _common_words() -> tuple[dict[str, np.ndarray], dict[str, tuple[list[str], np.ndarray]]]:
    """Return each common word's unit vector, and the words and vectors of each kind."""
    table, by_kind = WordVectors.load("builtin"), collections.defaultdict(list)
    rows = np.argsort(-table.counts, kind="stable")[:N_COMMON_WORDS]
    vectors = dict(
        zip([table.words[row] for row in rows], normalize(table.matrix[rows]), strict=True)
    )
    for word in vectors:
        if word.isalpha() and len(word) > 2:
            by_kind[_usual_kind(word)].append(word)
    return vectors, {
        kind: (words, np.array([vectors[word] for word in words]))
        for kind, words in by_kind.items()
    }


def _near_words(lemma: str, pos: str) -> list[str]:
    vectors, by_kind = _common_words()
    if lemma not in vectors:
        return []
    words, matrix = by_kind[pos]
    nearest = (words[row] for row in np.argsort(-(matrix @ vectors[lemma]))[: N_NEAR_WORDS + 1])
    return [word for word in nearest if word[:4] != lemma[:4]]


def _are_other_people(first: str, second: str) -> bool:
    """Tell whether two nouns are for people, and neither can be a kind of the other."""
    senses = [wordnet.synsets(word, "n")[:3] for word in (first, second)]
    if not all(own and own[0].lexname() == "noun.person" for own in senses):
        return False
    kinds = [
        {kind for sense in own for path in sense.hypernym_paths() for kind in path}
        for own in senses
    ]
    return kinds[0].isdisjoint(senses[1]) and kinds[1].isdisjoint(senses[0])


@functools.cache
def related(lemma: str, pos: str) -> dict[str, list[str]]:
    """Return a word's common synonyms, antonyms, siblings ("tea" for "coffee") and near words."""
    near, senses = _near_words(lemma, pos), [] if pos == "name" else wordnet.lemmas(lemma, pos)[:2]
    if not senses:
        return {"near": near}
    usual = senses[0].synset()
    antonyms = [other for sense in senses for other in sense.antonyms()]
    # The synonyms of an antonym are opposites too, and WordNet does not link them.
    antonyms += [
        other for each in antonyms for other in each.synset().lemmas() if other.count() > 1
    ]
    # A synonym must usually mean this, or it would read as another word.
    synonyms = [
        other
        for other in usual.lemmas()
        if other != senses[0] and usual in wordnet.synsets(other.name(), pos)[:2] and other.count()
    ]
    siblings = [
        other
        for parent in sorted(usual.hypernyms())
        for other in _common_children(parent)
        if lemma not in other.synset().lemma_names()
    ]
    found = {"synonyms": synonyms, "antonyms": antonyms, "siblings": siblings}
    names = {relation: [other.name() for other in others] for relation, others in found.items()}
    parties = [other for other in near if _are_other_people(lemma, other)] if pos == "n" else []
    return names | {"near": near, "other parties": parties}


@functools.cache
def _common_children(parent: Any) -> list[Any]:
    names = [child.lemmas()[0] for child in sorted(parent.hyponyms())[:40]]
    return [name for name in names if name.count() > 1]
