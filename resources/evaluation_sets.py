"""Keeping every text that models are scored on out of the training text."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from nltk.corpus import wordnet

from examples import everyday
from examples.common import words_of
from resources.training_text import sentences_of
from sklearn_sts import datasets
from sklearn_sts._text.lexicon import AUXILIARIES, FUNCTION_WORDS

EVERYDAY_SETS = """
    amazon-google banking77 beetle cranfield-corpus cranfield-queries dblp-acm dedupe-chicago-sites
    intent-hint3 link-amazon-google link-dblp-acm link-febrl4 link-fodors-zagats medical-questions
    names paws scifact-corpus scifact-queries stsb-translated sugarcrepe wikiqa
""".split()
_KEY_WORDS = 3
# Shorter everyday texts, such as "Toad" or "no gap", are ordinary phrases inside other texts.
_MIN_EVERYDAY_WORDS = 4
# A near copy shares this many content words or more, and is no longer than a sentence.
_MIN_SHARED_WORDS, _MAX_NEAR_COPY_WORDS = 3, 30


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


def _benchmark_texts() -> set[str]:
    sets = [
        fetch(split)
        for fetch in (datasets.fetch_stsbenchmark, datasets.fetch_sick, datasets.fetch_semeval2017)
        for split in ("train", "dev", "test")
    ]
    sets += [datasets.fetch_mrpc("train"), datasets.fetch_mrpc("test")]
    sets += [datasets.fetch_sts(year) for year in range(2012, 2018)]
    glosses = {synset.definition() for synset in wordnet.all_synsets()}
    # One- and two-word glosses are ordinary phrases, and those in OnWN are listed above.
    return {text for bunch in sets for text in bunch.data.ravel()} | {
        gloss for gloss in glosses if len(words_of(gloss)) > 2
    }


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _content_words(words: tuple[str, ...]) -> frozenset[str]:
    return frozenset(words) - FUNCTION_WORDS - AUXILIARIES


def _with_one_left_out(words: frozenset[str]) -> list[frozenset[str]]:
    return [words - {word} for word in words] if len(words) > _MIN_SHARED_WORDS else []


def _near_copies(texts: list[tuple[str, ...]], scored: set[tuple[str, ...]]) -> set[int]:
    """Return the rows whose content words are those of a scored text, give or take one."""
    whole = {_content_words(words) for words in scored if len(words) <= _MAX_NEAR_COPY_WORDS}
    whole = {words for words in whole if len(words) >= _MIN_SHARED_WORDS}
    shortened = {fewer for words in whole for fewer in _with_one_left_out(words)}
    return {
        row
        for row, words in enumerate(texts)
        if len(words) <= _MAX_NEAR_COPY_WORDS
        for content in [_content_words(words)]
        if content in whole
        or content in shortened
        or not whole.isdisjoint(_with_one_left_out(content))
    }


class ScoredTexts(NamedTuple):
    """The texts that models are scored on, each list sorted."""

    benchmarks: list[str]  # With WordNet's glosses.
    everyday: list[str]
    cases: list[str]

    @classmethod
    def read(cls, case_folder: Path) -> "ScoredTexts":
        """Read them all. Whatever is missing is an error, as the filter would let it through."""
        if not (case_files := sorted(case_folder.glob("*.tsv"))):
            raise FileNotFoundError(f"{case_folder} holds no .tsv file of test cases.")
        cells = "\t".join(path.read_text(encoding="utf-8") for path in case_files)
        tables = [everyday.read(name).to_numpy().tolist() for name in EVERYDAY_SETS]
        cases = set(cells.replace("\t", "\n").splitlines())
        return cls(*map(sorted, [_benchmark_texts(), set(_strings(tables)), cases]))

    def overlapping(self, texts: list[str]) -> set[str]:
        """Return the texts that contain a scored text, lie inside one, or nearly copy one."""
        benchmarks, cases = set(map(words_of, self.benchmarks)), set(map(words_of, self.cases))
        others = cases | {
            words_of(part) for text in self.everyday for part in [text, *sentences_of(text)]
        }
        sought = benchmarks | {other for other in others if len(other) >= _MIN_EVERYDAY_WORDS}
        words = [words_of(text) for text in texts]
        rows = {whole for _, whole in _contained(sorted(sought), words)}
        rows |= {part for part, _ in _contained(words, sorted(benchmarks | others))}
        # STS 2015 and 2016 took their questions from the same sites as the training text did.
        return {texts[row] for row in rows | _near_copies(words, benchmarks | cases)}
