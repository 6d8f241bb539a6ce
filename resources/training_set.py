"""The texts and labelled pairs that the built-in models learn from, less all that is scored."""

import argparse
import collections
from pathlib import Path
from typing import NamedTuple

from joblib import Memory

from examples.common import CACHE
from resources.corpus import read_corpus
from resources.evaluation_sets import overlapping
from resources.training_text import read_records, sample_texts, sentences_of
from sklearn_sts import datasets

ENTAILMENT = ["counterfactual-snli", "multinli", "new-protocols"]
PARAPHRASES = ["disfluent-questions", "rewritten-questions", "tatoeba", "wikisplit"]
QUESTIONS = ["medquad", "natural-questions", "squad"]


class TrainingSet(NamedTuple):
    texts: list[str]  # For the teachers to encode.
    judged: list[tuple[str, str, str]]  # Premise, hypothesis and label.
    paraphrases: dict[str, list[tuple[str, str]]]  # By source.
    answers: dict[str, list[tuple[str, str]]]  # A question and its answer, by source.
    misspellings: dict[str, str]  # The right spelling of each wrong one.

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


def _first_statements(passage: str) -> str:
    statements = [sentence for sentence in sentences_of(passage) if not sentence.endswith("?")]
    return " ".join(statements[:2])


@Memory(CACHE, verbose=0).cache
def read_training_set(folder: Path, case_files: list[Path]) -> TrainingSet:
    """Read `folder`, SNLI and the corpus, and drop what `overlapping` finds."""
    texts = sample_texts(folder) + [text for source in read_corpus().values() for text in source]
    judged = [
        tuple(row) for name in ENTAILMENT for row in read_records(folder, f"entailment/{name}")
    ]
    for split in ("dev", "test"):
        pairs, labels = datasets.fetch_snli(split, return_X_y=True)
        judged += [(*pair, str(label)) for pair, label in zip(pairs, labels, strict=True)]
        texts += pairs.ravel().tolist()
    paraphrases = {name: read_records(folder, f"paraphrases/{name}") for name in PARAPHRASES}
    answers = {
        name: [(question, _first_statements(passage)) for question, passage in records]
        for name in QUESTIONS
        for records in [read_records(folder, f"passages/{name}")]
    }
    groups = [judged, *paraphrases.values(), *answers.values()]
    paired = [text for rows in groups for row in rows for text in row[:2]]
    banned = overlapping(list(dict.fromkeys(texts + paired)), case_files) | {""}

    def allowed(rows: list) -> list:
        return [tuple(row) for row in rows if banned.isdisjoint(row[:2])]

    return TrainingSet(
        [text for text in dict.fromkeys(texts) if text not in banned],
        allowed(judged),
        {name: allowed(rows) for name, rows in paraphrases.items()},
        {name: allowed(rows) for name, rows in answers.items()},
        dict(read_records(folder, "paraphrases/misspellings")),
    )


def training_set_from_arguments(description: str) -> TrainingSet:
    """Read the training set that a build script's command line names."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="training text; see docs/model-card.md")
    parser.add_argument(
        "--keep-out",
        type=Path,
        nargs="*",
        default=[],
        help="tab-separated files of test cases, whose texts are not to be learned from",
    )
    arguments = parser.parse_args()
    return read_training_set(arguments.folder, arguments.keep_out)
