"""Compiling WordNet and information-content files, read through NLTK, into arrays."""

import itertools
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.extras import require

Arrays: TypeAlias = dict[str, NDArray[Any]]

POS_LETTERS = "nvar"
_POS_FILES = ("noun", "verb", "adj", "adv")
_POS_OF_SENSE_KEY = {"1": 0, "2": 1, "3": 2, "4": 3, "5": 2}


def _lists(name: str, lists: Iterable[list[int]]) -> Arrays:
    """Store lists end to end. Their sizes compress far better than offsets would."""
    lists = list(lists)
    return {
        name: np.fromiter(itertools.chain.from_iterable(lists), dtype=np.int32),
        f"{name}_sizes": np.array([len(items) for items in lists], dtype=np.uint16),
    }


def _reader(folder: Path, kind: str, *arguments: Any) -> Any:
    nltk = require("nltk")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return getattr(nltk.corpus.reader, kind)(str(folder), *arguments)


def synset_key(synset: Any) -> tuple[int, int]:
    """Return the part of speech and file offset by which synsets are ordered."""
    return POS_LETTERS.index(synset.pos().replace("s", "a")), synset.offset()


def _fields(wordnet: Any, name: str) -> list[list[str]]:
    with wordnet.open(name) as file:
        return [line.split() for line in file if line.strip() and not line.startswith(" ")]


def compile_wordnet(folder: Path) -> Arrays:
    """Compile single-word lemmas, their senses and antonyms, and the hypernym graph."""
    wordnet = _reader(folder, "WordNetCorpusReader", None)
    synsets = sorted(wordnet.all_synsets(), key=synset_key)
    synset_ids = {synset_key(synset): index for index, synset in enumerate(synsets)}
    senses, irregular = {}, {}
    for pos, suffix in enumerate(_POS_FILES):
        for lemma, _, n_senses, *rest in _fields(wordnet, f"index.{suffix}"):
            senses[lemma, pos] = [synset_ids[pos, int(offset)] for offset in rest[-int(n_senses) :]]
        for form, *bases in _fields(wordnet, f"{suffix}.exc"):
            irregular[form, pos] = bases
    forms = {word for word, _ in [*senses, *irregular]}.union(*irregular.values())
    words = sorted(word for word in forms if word.replace("'", "").isalnum())
    word_ids = {word: index for index, word in enumerate(words)}
    entries = list(itertools.product(words, range(len(POS_LETTERS))))

    counts = np.zeros((len(words), len(POS_LETTERS)), dtype=np.int32)
    for key, _, count in _fields(wordnet, "cntlist.rev"):
        lemma, _, sense = key.partition("%")
        if lemma in word_ids:
            counts[word_ids[lemma], _POS_OF_SENSE_KEY[sense[0]]] += int(count)
    antonyms: dict[str, set[str]] = {}
    for lemma in itertools.chain.from_iterable(synset.lemmas() for synset in synsets):
        for antonym in lemma.antonyms():
            antonyms.setdefault(lemma.name().lower(), set()).add(antonym.name().lower())
            antonyms.setdefault(antonym.name().lower(), set()).add(lemma.name().lower())

    def known(names: Iterable[str]) -> list[int]:
        return [word_ids[name] for name in names if name in word_ids]

    parents = (synset.hypernyms() + synset.instance_hypernyms() for synset in synsets)
    return {
        "vocabulary": np.frombuffer("".join(f"{word}\0" for word in words).encode(), np.uint8),
        "counts": counts.ravel(),
        "synset_pos": np.array([pos for pos, _ in synset_ids], dtype=np.int8),
        "synset_offsets": np.array([offset for _, offset in synset_ids], dtype=np.int32),
        **_lists("senses", (senses.get(entry, []) for entry in entries)),
        **_lists("irregular", (known(irregular.get(entry, [])) for entry in entries)),
        **_lists("antonyms", (known(sorted(antonyms.get(word, ()))) for word in words)),
        **_lists(
            "hypernyms",
            (sorted(synset_ids[synset_key(parent)] for parent in group) for group in parents),
        ),
    }


def compile_information_content(path: Path, wordnet: Arrays) -> NDArray[np.float32]:
    """Return each synset's information content in nats; -1 if it was never counted."""
    try:
        counts = _reader(path.parent, "WordNetICCorpusReader", [path.name]).ic(path.name)
    except (ValueError, IndexError, KeyError) as error:
        raise ValueError(f"{path} is not an information-content file: {error}") from None
    content = np.full(len(wordnet["synset_pos"]), -1, dtype=np.float32)
    for pos, letter in enumerate("nv"):
        rows = np.flatnonzero(wordnet["synset_pos"] == pos)
        offsets = wordnet["synset_offsets"][rows].tolist()
        root_count = counts[letter].pop(0, 0)
        if not root_count or not counts[letter].keys() <= set(offsets):
            raise ValueError(f"{path} was not made for this version of WordNet.")
        shares = np.array([counts[letter].get(offset, 0) for offset in offsets]) / root_count
        content[rows[shares > 0]] = np.maximum(-np.log(shares[shares > 0]), 0)
    return content
