"""Build the built-in vectors: ``python -m resources.build_vectors``.

docs/model-card.md lists what it needs. It prints results on the development pairs only.
"""

import argparse
import collections

import numpy as np
from sklearn.preprocessing import normalize
from transformers import AutoTokenizer

from examples.common import development_sets, print_header, print_row
from resources.corpus import read_corpus
from resources.evaluation_sets import overlapping
from resources.teachers import teacher_vectors
from sklearn_sts import PairCosine, SIFTransformer, WordVectors, datasets, distill_vectors, metrics
from sklearn_sts._text.lexicon import CALENDAR_WORDS, NEGATIONS
from sklearn_sts._vectors.frequencies import default_weights
from sklearn_sts._vectors.sources import BUILTIN

# Each teacher's share of the cosine.
TEACHERS = {"paraphrase-MiniLM-L6-v2": 0.8, "all-MiniLM-L6-v2": 0.2}
N_WIKIPEDIA_WORDS = 62_000
N_CORPUS_WORDS = 3000
# Lengths of the added directions; a typical word's weighted vector is about 1.2 long.
NUMBER_LENGTH, WORD_LENGTH = 1.2, 0.8


def vocabulary() -> list[str]:
    """Return BERT's ASCII word pieces, and Wikipedia's frequent words whole."""
    pieces = AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2").get_vocab()
    english = [
        piece
        for piece in sorted(pieces, key=pieces.get)
        if piece.isascii() and (piece == "[" or piece[0] != "[")
    ]
    frequent = collections.Counter(datasets.fetch_word_counts()).most_common(N_WIKIPEDIA_WORDS)
    return english + [word for word, _ in frequent]


def training_data() -> tuple[list[str], list[tuple[str, str, str]]]:
    """Return texts and (premise, entailed, contradicted) triplets that no benchmark holds."""
    hypotheses = collections.defaultdict(dict)
    texts = [text for source in read_corpus().values() for text in source]
    for split in ("dev", "test"):
        for (premise, hypothesis), label in zip(
            *datasets.fetch_snli(split, return_X_y=True), strict=True
        ):
            hypotheses[premise][label] = hypothesis
            texts += [premise, hypothesis]
    banned = overlapping(texts) | {None}
    triplets = [
        (premise, found.get("entailment"), found.get("contradiction"))
        for premise, found in hypotheses.items()
    ]
    return [text for text in texts if text not in banned], list(filter(banned.isdisjoint, triplets))


def distill(texts: list[str], triplets: list | None, shares: dict[str, float]) -> WordVectors:
    def teacher(block: list[str]) -> np.ndarray:
        return np.hstack(
            [normalize(teacher_vectors(name, block)) * share**0.5 for name, share in shares.items()]
        )

    return distill_vectors(
        teacher, texts, words=vocabulary(), triplets=triplets, max_new_words=N_CORPUS_WORDS
    )


def sharpen(table: WordVectors) -> WordVectors:
    """Give numbers, dates and negation directions of their own; the teachers blur them."""
    rng, matrix = np.random.default_rng(0), table.matrix.copy()
    directions = (
        normalize(rng.normal(size=matrix.shape)) / default_weights(table)[: len(table), None]
    )
    negation = normalize(rng.normal(size=(1, table.n_features)))[0]
    for row, word in enumerate(table.words):
        if word.removeprefix("##").isdigit():
            matrix[row] += NUMBER_LENGTH * directions[row]
        elif word in CALENDAR_WORDS and word != "may":
            matrix[row] += WORD_LENGTH * directions[row]
        elif word in NEGATIONS or word == "t":  # As in "isn't".
            matrix[row] += WORD_LENGTH * negation * np.linalg.norm(directions[row])
    return WordVectors(table.words, matrix, counts=table.counts, tokenization="wordpiece")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--compare", action="store_true", help="score other recipes, and save nothing"
    )
    compare = parser.parse_args().compare
    (texts, triplets), development = training_data(), development_sets()
    print(f"{len(set(texts)):,} texts and {len(triplets):,} triplets")

    def report(recipe: str, vectors: WordVectors) -> None:
        model = PairCosine(SIFTransformer(vectors))
        scores = (metrics.spearman(y, model.fit(X).predict(X)) for X, y in development.values())
        print_row(recipe, *(f"{100 * score:.1f}" for score in scores))

    distilled = distill(texts, triplets, TEACHERS)
    shipped = sharpen(distilled).quantize()
    print_header("Recipe", *development)
    report("As shipped", shipped)
    if not compare:
        shipped.save(BUILTIN)
        return
    report("Not sharpened", distilled)
    report("No triplets", sharpen(distill(texts, None, TEACHERS)))
    report("Half the text", sharpen(distill(texts[::2], triplets, TEACHERS)))
    for name in TEACHERS:
        report(f"{name} alone", sharpen(distill(texts, triplets, {name: 1})))


if __name__ == "__main__":
    main()
