"""Keeping benchmark sentences out of the training text."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nltk.corpus import wordnet

from examples import everyday
from examples.common import words_of
from resources.training_text import sentences_of
from sklearn_sts import datasets

_KEY_WORDS = 3
# Shorter everyday texts, such as "Toad" or "no gap", are ordinary phrases inside other texts.
_MIN_EVERYDAY_WORDS = 4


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


def _benchmark_sentences() -> set[tuple[str, ...]]:
    sets = [
        fetch(split)
        for fetch in (datasets.fetch_stsbenchmark, datasets.fetch_sick, datasets.fetch_semeval2017)
        for split in ("train", "dev", "test")
    ]
    sets += [datasets.fetch_mrpc("train"), datasets.fetch_mrpc("test")]
    sets += [datasets.fetch_sts(year) for year in range(2012, 2018)]
    sentences = {words_of(text) for bunch in sets for pair in bunch.data for text in pair}
    glosses = {words_of(synset.definition()) for synset in wordnet.all_synsets()}
    # One- and two-word glosses are ordinary phrases, and those in OnWN are listed above.
    return sentences | {gloss for gloss in glosses if len(gloss) > 2}


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _everyday_sentences(case_files: list[Path]) -> set[tuple[str, ...]]:
    texts = set()
    for path in everyday.FOLDER.glob("*.jsonl.gz"):
        texts.update(_strings(everyday.read(path.name.split(".")[0]).to_numpy().tolist()))
    for path in case_files:
        texts.update(path.read_text(encoding="utf-8").replace("\t", "\n").splitlines())
    return {words_of(part) for text in texts for part in [text, *sentences_of(text)]}


def overlapping(texts: list[str], case_files: list[Path]) -> set[str]:
    """Return the texts that contain, or lie inside, a text that models are scored on.

    Those are the benchmarks, WordNet's glosses, the everyday sets and every cell of `case_files`.
    """
    benchmarks, others = _benchmark_sentences(), _everyday_sentences(case_files)
    sought = sorted(benchmarks | {other for other in others if len(other) >= _MIN_EVERYDAY_WORDS})
    words = [words_of(text) for text in texts]
    rows = {whole for _, whole in _contained(sought, words)}
    rows |= {part for part, _ in _contained(words, sorted(benchmarks | others))}
    return {texts[row] for row in rows}
