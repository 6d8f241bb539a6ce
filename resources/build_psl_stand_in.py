"""Tune GloVe on paraphrases, as a stand-in for the Paragram-SL999 ("PSL") vectors.

The recipe is that of Wieting et al. (2015): a margin loss against the nearest other text of the
batch, first on words and then on phrases. Their pairs came from PPDB. The table does not ship:
examples/reproduce_sif.py reads it from the downloads folder.
"""

import difflib
import itertools
from collections.abc import Iterator

import numpy as np
import torch
from nltk.corpus import wordnet
from spacy.lang.en.stop_words import STOP_WORDS

from examples.common import PSL_STAND_IN, development_sets, print_header, print_row, words_of
from resources.training_set import TrainingSet, build_parser, read_training_set, unseen_rewordings
from sklearn_sts import PairCosine, SIFTransformer, WordVectors, datasets
from sklearn_sts._core.batching import spans

Pair = tuple[str, str]

WITH_SUBSTITUTIONS = ["tatoeba", "rewritten-questions", "wikisplit"]
PHRASES = ["tatoeba", "rewritten-questions", "disfluent-questions", "phrase-synonyms", "bible"]
# A word's rarer senses would tie it to words that it seldom means.
SENSES_PER_WORD = 2
# These were chosen on the development pairs that the script prints.
MARGIN, LEARNING_RATE, EPOCHS = 0.8, 0.3, 2
BATCH_SIZE, SIF_A = 200, 1e-3


def synonyms() -> Iterator[Pair]:
    for pos in "nvar":
        words_of_sense: dict[str, list[str]] = {}
        for word in filter(str.isalpha, wordnet.all_lemma_names(pos)):
            for sense in wordnet.synsets(word, pos)[:SENSES_PER_WORD]:
                words_of_sense.setdefault(sense.name(), []).append(word)
        for words in words_of_sense.values():
            yield from itertools.combinations(words, 2)


def substitutions(training: TrainingSet) -> Iterator[Pair]:
    """Yield each word that stands alone where a paraphrase has one other word."""
    for pair in itertools.chain(*map(training.paraphrases.get, WITH_SUBSTITUTIONS)):
        first, second = map(words_of, pair)
        changes = difflib.SequenceMatcher(None, first, second).get_opcodes()
        for change, start, end, other_start, other_end in changes:
            if change == "replace" and end - start == other_end - other_start == 1:
                yield first[start], second[other_start]


def margin_loss(vectors: torch.Tensor, texts: torch.Tensor) -> torch.Tensor:
    """Ask each text to be nearer to its partner than to any other text of the batch."""
    units = torch.nn.functional.normalize(vectors, dim=2)
    partners = (units[:, 0] * units[:, 1]).sum(dim=1, keepdim=True)
    is_own = (texts[:, :, None] == texts.flatten()).any(dim=1, keepdim=True)
    rivals = (units @ units.flatten(0, 1).T).masked_fill(is_own, -1).amax(dim=2)
    return (MARGIN - partners + rivals).relu().sum()


def tuned(table: WordVectors, pairs: list[Pair]) -> WordVectors:
    # Function words take the place of so many others that tuning them spoils a plain mean.
    row_of = {word: row for row, word in enumerate(table.words) if word not in STOP_WORDS}

    def rows_of(text: str) -> tuple[int, ...]:
        return tuple(row_of[word] for word in words_of(text) if word in row_of)

    known = [pair for texts in pairs if all(pair := tuple(map(rows_of, texts)))]
    counts = datasets.fetch_word_counts()
    shares = torch.tensor([counts.get(word, 0) for word in table.words]) / sum(counts.values())
    weights = SIF_A / (SIF_A + shares)
    sums = torch.nn.EmbeddingBag.from_pretrained(
        torch.tensor(np.array(table.matrix)), freeze=False, mode="sum", sparse=True
    )
    optimizer = torch.optim.Adagrad(
        sums.parameters(), LEARNING_RATE, initial_accumulator_value=0.01
    )
    torch.sparse.check_sparse_tensor_invariants.disable()  # Saying so spares a warning.
    rng = np.random.default_rng(0)
    for _ in range(EPOCHS):
        order = rng.permutation(len(known))
        for batch in spans(0, len(order), BATCH_SIZE):
            texts = [text for row in order[batch] for text in known[row]]
            rows = torch.tensor(list(itertools.chain(*texts)))
            offsets = torch.tensor([0, *map(len, texts[:-1])]).cumsum(0)
            vectors = sums(rows, offsets, weights[rows]).unflatten(0, (-1, 2))
            optimizer.zero_grad()
            margin_loss(vectors, torch.tensor(list(map(hash, texts))).view(-1, 2)).backward()
            optimizer.step()
    return WordVectors(table.words, sums.weight.detach().numpy())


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
    training = read_training_set(arguments.folder, arguments.cases)
    words = sorted({*synonyms(), *substitutions(training), *training.misspellings.items()})
    phrases = [pair for name in PHRASES for pair in training.paraphrases[name]]
    phrases += [row[:2] for row in training.judged if row[2] == "entailment"]
    for line in training.rewordings + unseen_rewordings(arguments.cases):
        phrases += itertools.combinations(line.same, 2)
    by_words = tuned(glove, words)
    stand_in = tuned(by_words, phrases)
    PSL_STAND_IN.parent.mkdir(parents=True, exist_ok=True)
    stand_in.save(PSL_STAND_IN)
    print_development_scores(
        {"GloVe": glove, "Tuned on words": by_words, "And on phrases": stand_in}
    )


if __name__ == "__main__":
    main()
