"""The texts and labelled pairs that the built-in models learn from, less all that is scored."""

import argparse
import collections
import json
from pathlib import Path
from typing import NamedTuple

from resources import evaluation_sets
from resources.cache import digest, stored
from resources.corpus import read_corpus
from resources.training_text import read_records, sentences_of, with_words
from sklearn_sts import datasets

FOLDERS = ["texts", "passages", "paraphrases", "entailment"]
REWORDINGS = Path(__file__).parent / "rewordings"
# One line of those files in this many is kept out of every model, to choose by.
HELD_OUT_EVERY = 12


class Rewording(NamedTuple):
    same: tuple[str, ...]  # Four ways to say one thing.
    near_misses: tuple[str, ...]  # For each of the first two, nearly its words in another meaning.


class TrainingSet(NamedTuple):
    texts: dict[str, list[str]]  # By source, as are the next two.
    passages: dict[str, list[tuple[str, str]]]  # A title or question, perhaps blank; its passage.
    paraphrases: dict[str, list[tuple[str, str]]]
    judged: list[tuple[str, str, str]]  # Premise, hypothesis and label.
    rewordings: list[Rewording]
    misspellings: dict[str, str]  # The right spelling of each wrong one.
    hashes: dict[str, str]  # Of everything that was read.

    def sentences(self, source: str) -> list[str]:
        """Return the sentences of a source's passages, but for very short and very long ones."""
        found = [text for _, passage in self.passages[source] for text in sentences_of(passage)]
        return with_words(found, 4, 30)

    def triplets(self) -> list[tuple[str, str, str]]:
        """Return each premise that has both an entailed and a contradicting hypothesis."""
        hypotheses = collections.defaultdict(dict)
        for premise, hypothesis, label in self.judged:
            hypotheses[premise][label] = hypothesis
        return [
            (premise, found["entailment"], found["contradiction"])
            for premise, found in hypotheses.items()
            if {"entailment", "contradiction"} <= found.keys()
        ]

    def record(self, teachers: dict[str, str], **others: str) -> dict[str, str]:
        """Return the metadata by which a shipped file says what it was built from."""
        return {"inputs": json.dumps(self.hashes | others), "teachers": json.dumps(teachers)}


def _read_lines(path: Path) -> list[Rewording]:
    lines = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
    return [Rewording(tuple(texts[:4]), tuple(texts[4:])) for texts in lines]


def read_rewordings() -> list[Rewording]:
    """Return the model-written lines that every model may learn from."""
    files = map(_read_lines, sorted(REWORDINGS.glob("*.tsv")))
    return [line for lines in files for row, line in enumerate(lines) if row % HELD_OUT_EVERY]


def unseen_rewordings(case_folder: Path) -> list[Rewording]:
    """Return further lines, which no encoder learns from, less all that is scored."""
    lines = [line for path in sorted(REWORDINGS.glob("unseen/*.tsv")) for line in _read_lines(path)]
    texts = [text for line in lines for text in line.same + line.near_misses]
    banned = evaluation_sets.ScoredTexts.read(case_folder).overlapping(texts)
    return [line for line in lines if banned.isdisjoint(line.same + line.near_misses)]


def _snli() -> list[tuple[str, str, str]]:
    splits = [datasets.fetch_snli(split, return_X_y=True) for split in ("dev", "test")]
    return [(*pair, str(label)) for split in splits for pair, label in zip(*split, strict=True)]


def read_training_set(folder: Path, case_folder: Path) -> TrainingSet:
    """Read `folder`, SNLI, the corpus and the rewordings, and drop all that is scored."""
    scored = evaluation_sets.ScoredTexts.read(case_folder)
    if missing := [kind for kind in FOLDERS if not any((folder / kind).glob("*.gz"))]:
        raise FileNotFoundError(f"{folder / missing[0]} holds no training text.")
    files = {
        f"{kind}/{path.name.split('.')[0]}": path
        for kind in FOLDERS
        for path in sorted((folder / kind).glob("*.gz"))
    }
    sources = {name: read_records(path) for name, path in files.items()}
    sources |= {f"texts/{name}": [(text,) for text in rows] for name, rows in read_corpus().items()}
    sources["entailment/snli"] = _snli()
    hashes = {name: digest(files.get(name, rows)) for name, rows in sources.items()}
    hashes["kept out"] = digest([scored, digest(Path(evaluation_sets.__file__))])
    misspellings = dict(sources.pop("paraphrases/misspellings"))
    rewordings = read_rewordings()
    hashes["rewordings"] = digest(rewordings)

    def banned_among(texts: list[str]) -> set[str]:
        distinct = list(dict.fromkeys(texts))
        return stored(
            "kept-out", [distinct, hashes["kept out"]], lambda: scored.overlapping(distinct)
        )

    banned = banned_among([text for rows in sources.values() for row in rows for text in row[:2]])
    banned |= banned_among([text for line in rewordings for texts in line for text in texts]) | {""}

    def of_kind(kind: str) -> dict[str, list[tuple]]:
        return {name.split("/")[1]: rows for name, rows in sources.items() if name.startswith(kind)}

    def allowed(kind: str) -> dict[str, list[tuple]]:
        named = of_kind(kind).items()
        return {name: [row for row in rows if banned.isdisjoint(row[:2])] for name, rows in named}

    return TrainingSet(
        {name: [text for (text,) in rows] for name, rows in allowed("texts").items()},
        {
            # Most short titles occur inside some scored text. That need not cost the passage.
            name: [
                ("" if title in banned else title, text)
                for title, text in rows
                if text not in banned
            ]
            for name, rows in of_kind("passages").items()
        },
        allowed("paraphrases"),
        [row for rows in allowed("entailment").values() for row in rows],
        [line for line in rewordings if banned.isdisjoint(line.same + line.near_misses)],
        misspellings,
        hashes,
    )


def build_parser(description: str) -> argparse.ArgumentParser:
    """Return a parser of the two arguments of `read_training_set`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="training text; see resources/README.md")
    parser.add_argument("cases", type=Path, help="a folder of .tsv test cases, not to be learned")
    return parser
