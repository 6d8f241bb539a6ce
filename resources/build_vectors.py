"""Build the built-in vectors: ``python -m resources.build_vectors TRAINING CASES``.

resources/README.md lists what it needs. It prints results on the development pairs only.
"""

import numpy as np
from sklearn.preprocessing import normalize

from examples.common import development_sets, print_header, print_row
from resources.context_lessons import taught_texts
from resources.teachers import ALL_MINILM, PARAPHRASE_MINILM, revisions_of, teacher_vectors
from resources.training_set import TrainingSet, build_parser, read_training_set
from resources.training_text import sample, with_words
from resources.vocabulary import vocabulary
from sklearn_sts import PairCosine, SIFTransformer, WordVectors, distill_vectors, metrics
from sklearn_sts._core.tensor_files import read_tensors, write_tensors
from sklearn_sts._text.lexicon import CALENDAR_WORDS, NEGATIONS
from sklearn_sts._vectors.frequencies import default_weights
from sklearn_sts._vectors.sources import BUILTIN

# They have equal shares of the cosine.
TEACHERS = [{PARAPHRASE_MINILM: 1.0}, {ALL_MINILM: 1.0}]
N_TEXTS = 430_000
N_CORPUS_WORDS = 3000
TOKENIZATION = "everyday-wordpiece"
# Lengths of the added directions; a typical word's weighted vector is about 1.2 long.
NUMBER_LENGTH, WORD_LENGTH = 1.2, 0.8


def distill(training: TrainingSet) -> WordVectors:
    readings = vocabulary(training.misspellings)

    def teach(texts: list[str]) -> np.ndarray:
        as_read = [readings.get(text, text) for text in texts]
        return np.hstack([teacher_vectors(each, as_read) for each in TEACHERS], dtype=np.float32)

    return distill_vectors(
        teach,
        sample(with_words(taught_texts(training), 1, 30), N_TEXTS),
        words=list(readings),
        tokenization=TOKENIZATION,
        triplets=training.triplets(),
        max_new_words=N_CORPUS_WORDS,
        max_texts=N_TEXTS,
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
    arguments, development = build_parser(__doc__).parse_args(), development_sets()
    training = read_training_set(arguments.folder, arguments.cases)
    distilled = distill(training)
    shipped = sharpen(distilled).quantize()
    shipped.save(BUILTIN)
    arrays, metadata = read_tensors(BUILTIN)
    write_tensors(arrays, BUILTIN, **metadata, **training.record(revisions_of(*TEACHERS)))
    print_header("Vectors", *development)
    for name, vectors in {"As shipped": shipped, "Not sharpened": distilled}.items():
        model = PairCosine(SIFTransformer(vectors))
        scores = (metrics.spearman(y, model.fit(X).predict(X)) for X, y in development.values())
        print_row(name, *(f"{100 * score:.1f}" for score in scores))


if __name__ == "__main__":
    main()
