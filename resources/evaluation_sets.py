"""Keeping the scored sets out of training and out of model selection."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from nltk.corpus import wordnet

from sklearn_sts import datasets

REGISTER_PAIRS = Path(__file__).parent.parent / "data" / "register_pairs.tsv"
_KEY_WORDS = 3


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.lower()))


def _pair_key(pair: Iterable[str]) -> frozenset[str]:
    return frozenset("".join(_words(text)) for text in pair)


def _scored_pairs() -> list[np.ndarray]:
    sets = [datasets.fetch_sts(year) for year in range(2012, 2018)]
    sets += [datasets.fetch_stsbenchmark("test"), datasets.fetch_sick("test")]
    return [pair for bunch in sets for pair in bunch.data]


def development_sets() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Return labelled pairs, of which none is in a scored set."""
    scored = set(map(_pair_key, _scored_pairs()))
    sets = {}
    for name, fetch in {"stsb": datasets.fetch_stsbenchmark, "sick": datasets.fetch_sick}.items():
        parts = [fetch(split, return_X_y=True) for split in ("train", "dev")]
        pairs, gold = map(np.concatenate, zip(*parts, strict=True))
        kept = [_pair_key(pair) not in scored for pair in pairs]
        sets[name] = pairs[kept], gold[kept]
    rows = np.array([line.split("\t") for line in REGISTER_PAIRS.read_text().splitlines()[1:]], dtype=object)
    return {**sets, "registers": (rows[:, 1:3], rows[:, 3].astype(float))}


def _contained(parts: list[tuple[str, ...]], wholes: list[tuple[str, ...]]) -> list[tuple[int, int]]:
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
    sets = [fetch(split) for fetch in (datasets.fetch_stsbenchmark, datasets.fetch_sick, datasets.fetch_semeval2017) for split in ("train", "dev", "test")]
    sets += [datasets.fetch_mrpc("train"), datasets.fetch_mrpc("test")]
    pairs = [*_scored_pairs(), *(pair for bunch in sets for pair in bunch.data)]
    sentences = {_words(text) for pair in pairs for text in pair}
    glosses = {_words(synset.definition()) for synset in wordnet.all_synsets()}
    # One- and two-word glosses are ordinary phrases, and those in OnWN are listed above.
    banned = sorted(sentences | {gloss for gloss in glosses if len(gloss) > 2})
    words = [_words(text) for text in texts]
    rows = {whole for _, whole in _contained(banned, words)} | {part for part, _ in _contained(words, banned)}
    return {texts[row] for row in rows}
