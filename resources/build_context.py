"""Train the network of `ContextEncoder`: ``python -m resources.build_context TRAINING CASES``.

Run it after `build_vectors`, whose table it reads and leaves as it is.
"""

import itertools
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize, scale

from resources.cache import digest, stored
from resources.context_lessons import TEACHER, make_lessons
from resources.initial_weights import blocks, random_matrix
from resources.muon import with_muon
from resources.teachers import revisions_of
from resources.training_set import build_parser, read_training_set
from sklearn_sts import WordVectors
from sklearn_sts._context.model_files import CONTEXT_FILE, VECTORS_FILE
from sklearn_sts._context.network import Network, Weights
from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._core.tensor_files import write_tensors
from sklearn_sts._encoders.context_training import Lessons, packed, train_network
from sklearn_sts._neural.context import ContextNet
from sklearn_sts._neural.training import has_fast_bfloat16
from sklearn_sts._text.lexicon import CALENDAR_WORDS, NEGATIONS
from sklearn_sts._text.ngrams import ngrams_of
from sklearn_sts._vectors.frequencies import default_weights

# As large as fifty times a six-layer transformer's speed allows.
N_BLOCKS, NARROW, HIDDEN, N_CORRECTIONS, N_TAPS = 2, 96, 192, 384, 5
N_EPOCHS, LEARNING_RATE, MUON_RATIO = 4, 2e-3, 2.5
# Rarer pieces occur too seldom to learn a wide row of their own, and the wheel has no room.
N_OWN_ROWS = 32_000
# Adam takes steps of one size everywhere; these starting sizes make that suit every layer.
NARROW_SIZE, WIDE_GAIN = 0.25, 16
# The size of a mark, where the vector of a text of ten pieces has length 1.
NUMBER_MARK, DATE_MARK, NEGATION_MARK = 0.5, 0.33, 0.5
# Marks fade in texts of more pieces than this.
MARK_LENGTH = 30
# A character n-gram counts by this power of its inverse document frequency, and by the square
# root of its count, up to this many.
N_NGRAM_WEIGHTS, RARITY_POWER, MOST_REPEATS = 1 << 16, 0.3, 16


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
    counts = np.bincount(vectors.lookup.tokenize(lessons.texts[::4]).ids)[: len(vectors)]
    frequent = np.sort(np.argsort(-counts, kind="stable")[:N_OWN_ROWS]).astype(np.int32)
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
    return {
        "mark_places": places,
        "mark_sizes": unit * sizes,
        "mark_length": np.array([MARK_LENGTH]),
    }


def with_marks(network: Network, texts: list[str]) -> Weights:
    tokens = network.tokenize(texts[:: len(texts) // 20_000])
    norms = np.linalg.norm(network.encode(tokens), axis=1)
    return network.weights | marks(
        network.vectors, float(np.median(norms[np.diff(tokens.offsets) == 10]))
    )


def spelling_weights(texts: list[str]) -> Weights:
    """Return the weights that `spelling_vectors` takes."""
    hashes, offsets, *_ = ngrams_of(texts)
    places = (hashes >> np.uint64(32)).astype(np.int64) % N_NGRAM_WEIGHTS
    found = np.unique(np.arange(len(texts)).repeat(np.diff(offsets)) * N_NGRAM_WEIGHTS + places)
    n_texts = np.bincount(found % N_NGRAM_WEIGHTS, minlength=N_NGRAM_WEIGHTS)
    return {
        "ngrams": (np.log(len(texts) / (n_texts + 3)) ** RARITY_POWER).astype(np.float16),
        "repeats": np.diff(np.sqrt(np.arange(MOST_REPEATS + 1, dtype=np.float32))),
    }


def trained_weights(vectors: WordVectors, lessons: Lessons) -> Weights:
    rng = np.random.default_rng(0)
    return train_network(
        Network(vectors, starting_weights(vectors, lessons, rng)),
        lessons,
        max_epochs=N_EPOCHS,
        learning_rate=LEARNING_RATE,
        rng=rng,
        verbose=True,
        bfloat16=has_fast_bfloat16("cpu"),
        net_class=with_muon(ContextNet, MUON_RATIO),
    )


def main() -> None:
    arguments, vectors = build_parser(__doc__).parse_args(), WordVectors.load("builtin")
    training = read_training_set(arguments.folder, arguments.cases)
    record = training.record(revisions_of(TEACHER), vectors=digest(BUNDLED / VECTORS_FILE))
    lessons = make_lessons(training, vectors.n_features)
    code = [digest(Path(__file__).with_name(name)) for name in ("context_lessons.py", "muon.py")]
    sizes = [N_BLOCKS, NARROW, HIDDEN, N_CORRECTIONS, N_TAPS, N_OWN_ROWS, NARROW_SIZE, WIDE_GAIN]
    inputs = [record, code, sizes, N_EPOCHS, LEARNING_RATE, MUON_RATIO]
    weights = stored("encoder", inputs, lambda: trained_weights(vectors, lessons))
    marked = with_marks(Network(vectors, weights), lessons.texts)
    write_tensors(marked | spelling_weights(lessons.texts[::12]), BUNDLED / CONTEXT_FILE, **record)


if __name__ == "__main__":
    main()
