"""Keeping benchmark sentences out of the training text."""

from collections import defaultdict

from nltk.corpus import wordnet

from examples.common import words_of
from sklearn_sts import datasets

_KEY_WORDS = 3


def _contained(
    parts: list[tuple[str, ...]], wholes: list[tuple[str, ...]]
) -> list[tuple[int, int]]:
    """Return (part, whole) wherever a part is a run of words in a whole."""
    by_start = defaultdict(lambda: defaultdict(set))
    places = defaultdict(list)
    for index, part in enumerate(parts):
        by_start[min(len(part), _KEY_WORDS)][part[:_KEY_WORDS]].add(len(part))
        places[part].append(index)
    return [
        (part, index)
        for index, whole in enumerate(wholes)
        for size, starts in by_start.items()
        for at in range(len(whole) if size else 0)
        for length in starts.get(whole[at : at + size], ())
        for part in places.get(whole[at : at + length], ())
    ]


def overlapping(texts: list[str]) -> set[str]:
    """Return the texts that contain, or lie inside, a benchmark sentence or a WordNet gloss."""
    sets = [
        fetch(split)
        for fetch in (datasets.fetch_stsbenchmark, datasets.fetch_sick, datasets.fetch_semeval2017)
        for split in ("train", "dev", "test")
    ]
    sets += [datasets.fetch_mrpc("train"), datasets.fetch_mrpc("test")]
    sets += [datasets.fetch_sts(year) for year in range(2012, 2018)]
    pairs = [pair for bunch in sets for pair in bunch.data]
    sentences = {words_of(text) for pair in pairs for text in pair}
    glosses = {words_of(synset.definition()) for synset in wordnet.all_synsets()}
    # One- and two-word glosses are ordinary phrases, and those in OnWN are listed above.
    banned = sorted(sentences | {gloss for gloss in glosses if len(gloss) > 2})
    words = [words_of(text) for text in texts]
    rows = {whole for _, whole in _contained(banned, words)} | {
        part for part, _ in _contained(words, banned)
    }
    return {texts[row] for row in rows}
