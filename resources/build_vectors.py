"""Build the built-in vectors: ``python -m resources.build_vectors TRAINING_FOLDER``.

docs/model-card.md lists what it needs. It prints results on the development pairs only.
"""

import numpy as np
from sklearn.preprocessing import normalize

from examples.common import development_sets, print_header, print_row
from resources.teachers import joined_teachers
from resources.training_set import TrainingSet, training_set_from_arguments
from resources.vocabulary import vocabulary
from sklearn_sts import PairCosine, SIFTransformer, WordVectors, distill_vectors, metrics
from sklearn_sts._text.lexicon import CALENDAR_WORDS, NEGATIONS
from sklearn_sts._vectors.frequencies import default_weights
from sklearn_sts._vectors.sources import BUILTIN

# Each teacher's share of the cosine.
TEACHERS = {"paraphrase-MiniLM-L6-v2": 0.5, "all-MiniLM-L6-v2": 0.5}
N_CORPUS_WORDS = 3000
TOKENIZATION = "everyday-wordpiece"
# Lengths of the added directions; a typical word's weighted vector is about 1.2 long.
NUMBER_LENGTH, WORD_LENGTH = 1.2, 0.8


def distill(training: TrainingSet, shares: dict[str, float]) -> WordVectors:
    readings = vocabulary(training.misspellings)
    return distill_vectors(
        lambda texts: joined_teachers(shares, [readings.get(text, text) for text in texts]),
        training.texts,
        words=list(readings),
        tokenization=TOKENIZATION,
        triplets=training.triplets(),
        max_new_words=N_CORPUS_WORDS,
        max_texts=len(training.texts),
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
    return WordVectors(table.words, matrix, counts=table.counts, tokenization=TOKENIZATION)


def main() -> None:
    training, development = training_set_from_arguments(__doc__), development_sets()
    print(f"{len(training.texts):,} texts and {len(training.triplets()):,} triplets")
    distilled = distill(training, TEACHERS)
    shipped = sharpen(distilled).quantize()
    shipped.save(BUILTIN)
    print_header("Vectors", *development)
    for name, vectors in {"As shipped": shipped, "Not sharpened": distilled}.items():
        model = PairCosine(SIFTransformer(vectors))
        scores = (metrics.spearman(y, model.fit(X).predict(X)) for X, y in development.values())
        print_row(name, *(f"{100 * score:.1f}" for score in scores))


if __name__ == "__main__":
    main()
