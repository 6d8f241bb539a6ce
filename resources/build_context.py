"""Train the network of `ContextEncoder`: ``python -m resources.build_context TRAINING_FOLDER``.

Run it after `build_vectors`, whose table it reads and leaves as it is.
"""

import itertools
import random

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize, scale

from resources.initial_weights import blocks, random_matrix
from resources.teachers import joined_teachers
from resources.training_set import TrainingSet, training_set_from_arguments
from sklearn_sts import WordVectors
from sklearn_sts._context.model_files import CONTEXT_FILE
from sklearn_sts._context.network import Network, Weights
from sklearn_sts._core.batching import distinct, spans
from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._core.tensor_files import write_tensors
from sklearn_sts._encoders.context_training import Lessons, packed, train_network
from sklearn_sts._text.lexicon import CALENDAR_WORDS, NEGATIONS
from sklearn_sts._vectors.frequencies import default_weights

# Each teacher's share of the cosine.
TEACHERS = {"paraphrase-MiniLM-L6-v2": 0.25, "all-MiniLM-L6-v2": 0.75}
# As large as fifty times a six-layer transformer's speed allows.
N_BLOCKS, NARROW, HIDDEN, N_CORRECTIONS, N_TAPS = 2, 96, 192, 384, 5
N_EPOCHS, LEARNING_RATE = 4, 2e-3
# Rarer pieces occur too seldom to learn a wide row of their own, and the wheel has no room.
N_OWN_ROWS = 24_000
N_MISSPELT = 20_000
# Adam takes steps of one size everywhere; these starting sizes make that suit every layer.
NARROW_SIZE, WIDE_GAIN = 0.25, 16
# The size of a mark, where the vector of a text of ten pieces has length 1.
NUMBER_MARK, DATE_MARK, NEGATION_MARK = 0.45, 0.3, 0.45


def teacher_targets(texts: list[str], n_features: int) -> np.ndarray:
    """Return the teachers' vectors, centred and reduced, at length 1."""
    sample = joined_teachers(TEACHERS, texts[:: 1 + len(texts) // 50_000])
    pca = PCA(n_features, svd_solver="covariance_eigh").fit(sample)
    return np.vstack(
        [
            normalize(pca.transform(joined_teachers(TEACHERS, texts[rows]))).astype(np.float16)
            for rows in spans(0, len(texts), 50_000)
        ]
    )


def misspelt_copies(training: TrainingSet) -> dict[int, str]:
    """Return some of the texts, by row, each with one word misspelt as people really do."""
    rng, wrong_forms, copies = random.Random(0), {}, {}
    for wrong, right in training.misspellings.items():
        wrong_forms.setdefault(right, []).append(wrong)
    for row in rng.sample(range(len(training.texts)), N_MISSPELT):
        words = training.texts[row].split()
        if places := [place for place, word in enumerate(words) if word in wrong_forms]:
            place = rng.choice(places)
            words[place] = rng.choice(wrong_forms[words[place]])
            copies[row] = " ".join(words)
    return copies


def make_lessons(training: TrainingSet, n_features: int) -> Lessons:
    targets, copies = teacher_targets(training.texts, n_features), misspelt_copies(training)
    taught = [*training.texts, *copies.values()]
    groups = [
        training.triplets(),
        training.paraphrases["tatoeba"] + training.paraphrases["rewritten-questions"],
        training.answers["squad"][::2] + training.answers["natural-questions"],
    ]
    texts, rows = distinct(taught + [text for group in groups for row in group for text in row])
    sizes = [len(taught), *(len(group) * len(group[0]) for group in groups)]
    taught_rows, *group_rows = np.split(rows, np.cumsum(sizes)[:-1])
    return Lessons(
        texts,
        taught_rows,
        np.vstack([targets, targets[list(copies)]]),
        [some.reshape(len(group), -1) for some, group in zip(group_rows, groups, strict=True)],
    )


def starting_weights(vectors: WordVectors, lessons: Lessons, rng: np.random.Generator) -> Weights:
    """Return a network that gives the SIF mean, turned to face the teachers."""
    sif = default_weights(vectors)
    meanings = PCA(NARROW - 2, whiten=True, svd_solver="covariance_eigh")
    traits = [sif[: len(vectors)], [word.startswith("##") for word in vectors.words]]
    narrow = np.hstack(
        [meanings.fit_transform(normalize(vectors.matrix)), scale(np.array(traits, float).T)]
    )
    sample = rng.permutation(len(lessons.taught))[:30_000]
    tokens = vectors.lookup.tokenize([lessons.texts[row] for row in lessons.taught[sample]])
    means = normalize(vectors.pooler(sif)(tokens))
    turn = np.linalg.lstsq(means, lessons.targets[sample].astype(np.float32))[0]
    frequent = np.sort(np.argsort(-vectors.counts, kind="stable")[:N_OWN_ROWS]).astype(np.int32)
    weights = {
        "narrow": NARROW_SIZE * np.vstack([narrow, np.zeros(NARROW)]),
        "wide": vectors.matrix[frequent] * sif[frequent, None],
        **blocks(rng, N_BLOCKS, NARROW, HIDDEN, N_TAPS),
        "gate": np.zeros(NARROW),
        "correct": random_matrix(rng, NARROW, N_CORRECTIONS),
        "from_wide": WIDE_GAIN * turn,
        "from_corrections": np.zeros((N_CORRECTIONS, vectors.n_features)),
    }
    floats = {name: value.astype(np.float32) for name, value in weights.items()}
    return packed(floats) | marks(vectors, 0) | {"wide_entries": frequent}


def marks(vectors: WordVectors, unit: float) -> Weights:
    """Give each number and date, and negation, a coordinate of its own."""
    # The later coordinates vary least, so marks there disturb little else.
    places = np.zeros(len(vectors) + 1, dtype=np.int16)
    sizes = np.zeros(len(vectors) + 1, dtype=np.float32)
    free_places = itertools.cycle(range(vectors.n_features // 4, vectors.n_features - 1))
    for row in np.argsort(-vectors.counts, kind="stable"):
        word = vectors.words[row]
        if word.removeprefix("##").isdigit():
            places[row], sizes[row] = next(free_places), NUMBER_MARK
        elif word in CALENDAR_WORDS and word != "may":
            places[row], sizes[row] = next(free_places), DATE_MARK
        elif word in NEGATIONS or word == "t":  # As in "isn't".
            places[row], sizes[row] = vectors.n_features - 1, NEGATION_MARK
    return {"mark_places": places, "mark_sizes": unit * sizes}


def with_marks(network: Network, texts: list[str]) -> Weights:
    tokens = network.tokenize(texts[:20_000])
    norms = np.linalg.norm(network.encode(tokens), axis=1)
    return network.weights | marks(
        network.vectors, float(np.median(norms[np.diff(tokens.offsets) == 10]))
    )


def main() -> None:
    training, vectors = training_set_from_arguments(__doc__), WordVectors.load("builtin")
    rng, lessons = np.random.default_rng(0), make_lessons(training, vectors.n_features)
    weights = train_network(
        Network(vectors, starting_weights(vectors, lessons, rng)),
        lessons,
        max_epochs=N_EPOCHS,
        learning_rate=LEARNING_RATE,
        rng=rng,
        verbose=True,
    )
    write_tensors(with_marks(Network(vectors, weights), training.texts), BUNDLED / CONTEXT_FILE)


if __name__ == "__main__":
    main()
