"""Tune GloVe on paraphrase word pairs, as a stand-in for the Paragram-SL999 ("PSL") vectors.

The recipe is that of Wieting et al. (2015): a margin loss against the nearest other word of the
batch, and a pull back towards the starting rows. Their pairs came from PPDB. These are WordNet's
synonyms, and the words that take each other's place in paraphrases. The table does not ship:
examples/reproduce_sif.py reads it from the downloads folder.
"""

import difflib
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from nltk.corpus import wordnet
from spacy.lang.en.stop_words import STOP_WORDS

from examples.common import PSL_STAND_IN, development_sets, print_header, print_row, words_of
from resources.evaluation_sets import ScoredTexts
from resources.training_set import build_parser
from resources.training_text import read_records
from sklearn_sts import PairCosine, SIFTransformer, WordVectors, datasets

PARAPHRASES = ["tatoeba", "rewritten-questions", "wikisplit", "misspellings"]
# A word's rarer senses would tie it to words that it seldom means.
SENSES_PER_WORD = 2
# These were chosen on the development pairs that the script prints.
MARGIN, PULL, LEARNING_RATE, EPOCHS = 0.8, 1e-3, 1.0, 2
BATCH_SIZE = 200


def synonyms() -> Iterator[tuple[str, str]]:
    for pos in "nvar":
        words_of_sense: dict[str, list[str]] = {}
        for word in filter(str.isalpha, wordnet.all_lemma_names(pos)):
            for sense in wordnet.synsets(word, pos)[:SENSES_PER_WORD]:
                words_of_sense.setdefault(sense.name(), []).append(word)
        for words in words_of_sense.values():
            yield from itertools.combinations(words, 2)


def substitutions(folder: Path, case_folder: Path) -> Iterator[tuple[str, str]]:
    """Yield each word that stands alone where a paraphrase has one other word."""
    paths = [folder / "paraphrases" / f"{name}.tsv.gz" for name in PARAPHRASES]
    pairs = [pair for path in paths for pair in read_records(path)]
    sentences = [text for pair in pairs for text in pair if " " in text]
    scored = ScoredTexts.read(case_folder).overlapping(sentences)
    for pair in pairs:
        if scored.isdisjoint(pair):
            first, second = map(words_of, pair)
            changes = difflib.SequenceMatcher(None, first, second).get_opcodes()
            for change, start, end, other_start, other_end in changes:
                if change == "replace" and end - start == other_end - other_start == 1:
                    yield first[start], second[other_start]


def margin_loss(vectors: torch.Tensor, words: torch.Tensor) -> torch.Tensor:
    """Ask each word to be nearer to its partner than to any other word of the batch."""
    units = torch.nn.functional.normalize(vectors, dim=2)
    partners = (units[:, 0] * units[:, 1]).sum(dim=1, keepdim=True)
    is_own = (words[:, :, None] == words.flatten()).any(dim=1, keepdim=True)
    rivals = (units @ units.flatten(0, 1).T).masked_fill(is_own, -1).amax(dim=2)
    return (MARGIN - partners + rivals).relu().sum()


def tuned(table: WordVectors, pairs: list[tuple[str, str]]) -> WordVectors:
    # Function words take the place of so many others that tuning them spoils a plain mean.
    row_of = {word: row for row, word in enumerate(table.words) if word not in STOP_WORDS}
    known = [[row_of[a], row_of[b]] for a, b in pairs if a != b and a in row_of and b in row_of]
    used, places = np.unique(known, return_inverse=True)
    matrix = np.array(table.matrix)
    start = torch.from_numpy(matrix[used])
    rows = torch.nn.Embedding.from_pretrained(start.clone(), freeze=False, sparse=True)
    optimizer = torch.optim.Adagrad(rows.parameters(), LEARNING_RATE, initial_accumulator_value=0.1)
    torch.sparse.check_sparse_tensor_invariants.disable()  # Saying so spares a warning.
    rng = np.random.default_rng(0)
    for _ in range(EPOCHS):
        for words in torch.from_numpy(rng.permutation(places.reshape(-1, 2))).split(BATCH_SIZE):
            vectors = rows(words)
            optimizer.zero_grad()
            (
                margin_loss(vectors, words) + PULL * (vectors - start[words]).square().sum()
            ).backward()
            optimizer.step()
    matrix[used] = rows.weight.detach().numpy()
    return WordVectors(table.words, matrix)


def print_development_scores(tables: dict[str, WordVectors]) -> None:
    pairs, gold = development_sets()["stsb"]
    methods = {
        "Plain mean": {"weighting": "uniform", "n_components": 0},
        "Weighting and removal": {"frequencies": datasets.fetch_word_counts(), "n_components": 1},
    }
    print_header("Development pairs, 100 x Pearson", *methods)
    for name, table in tables.items():
        encoders = (SIFTransformer(table, unknown="skip", **way) for way in methods.values())
        scores = (PairCosine(encoder).fit(pairs).score(pairs, gold) for encoder in encoders)
        print_row(name, *(f"{100 * score:.1f}" for score in scores))


def main() -> None:
    parser = build_parser(__doc__)
    parser.add_argument(
        "--glove", default="en_core_web_lg", help="glove.840B.300d.txt, or a spaCy pipeline"
    )
    arguments = parser.parse_args()
    glove = WordVectors.load(arguments.glove)
    stand_in = tuned(
        glove, sorted({*synonyms(), *substitutions(arguments.folder, arguments.cases)})
    )
    PSL_STAND_IN.parent.mkdir(parents=True, exist_ok=True)
    stand_in.save(PSL_STAND_IN)
    print_development_scores({"GloVe": glove, "PSL stand-in": stand_in})


if __name__ == "__main__":
    main()
