"""The scored pairs that `similarity` is fitted on: STS Benchmark train, and what that set lacks."""

import functools
import random
import re
import string
import zlib
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import make_union

from resources.meaning_pairs import meaning_pairs
from resources.training_set import TrainingSet
from sklearn_sts import ContextAlignment, ContextEncoder, SpellingOverlap, datasets

# How many pairs of each source join the 5,749 of STS Benchmark, and the weight of each.
N_EDITED, N_PAWS = 2000, 1000
N_NEIGHBOURS, N_GARBLED, N_ANSWERS = 1500, 1000, 300
EDITED_WEIGHT, ENCIPHERED_WEIGHT, EVERYDAY_WEIGHT = 1, 1.5, 2.5
# Chosen on the everyday sets' validation rows, as were the weights above.
BLEND = {"cosine": 1, "ngrams_found_max": 1, "plain_ngram_cosine": 0.2, "entails_max": 0.03}
# Raters call a full paraphrase 5, and give a conflict on the same subject 2 or 3.
SCORES = {"same": 4.7, "conflict": 2.0}
RELATED_LETTERS = str.maketrans("aeioutsnrl", "eioaurtlsn")


def _as_ideographs(word: str) -> str:
    """Write a word as one or two characters, as Chinese does."""
    halves = [word[start : start + 4] for start in range(0, min(len(word), 8), 4)]
    return "".join(chr(0x4E00 + zlib.crc32(half.encode()) % 3000) for half in halves)


def _as_relative(found: re.Match, rng: random.Random, salt: int) -> str:
    """Keep a third of the words, and give the rest other letters and changing endings."""
    word = found[0]
    if zlib.crc32(f"{word}{salt}".encode()) % 3 == 0:
        return word
    return word.translate(RELATED_LETTERS) + rng.choice(["", "", "a", "en"])


def enciphered(pairs: np.ndarray) -> list[list[str]]:
    """Put each pair into a made-up language, so that the model learns when to go by spelling."""
    rng, made = random.Random(0), []
    vowels, consonants = "aeiou", "".join(sorted(set(string.ascii_lowercase) - set("aeiou")))
    for row, pair in enumerate(pairs):
        texts = [text.lower() for text in pair]
        if row % 4 == 0:
            texts = [re.sub(r"([a-z]+) ?", lambda word: _as_ideographs(word[1]), t) for t in texts]
        elif row % 4 < 3:
            change = functools.partial(_as_relative, rng=rng, salt=row)
            texts = [re.sub(r"[a-z]+", change, text) for text in texts]
        else:
            letters = "".join(rng.sample(vowels, 5) + rng.sample(consonants, 21))
            if row % 3 == 0:  # Another script, whose words are not even split into pieces.
                letters = "".join(chr(ord(letter) - ord("a") + ord("а")) for letter in letters)
            texts = [text.translate(str.maketrans(vowels + consonants, letters)) for text in texts]
        made.append(texts)
    return made


def _garbled(text: str, other: str, rng: random.Random) -> str:
    """Drop, add and move words, as two shops' titles for one product do."""
    words = [word for word in text.split() if rng.random() < rng.choice([0.6, 0.9])]
    words += other.split()[: rng.randint(0, 6)]
    cut = rng.randrange(len(words) + 1) if rng.random() < 0.5 else 0
    return " ".join(words[cut:] + words[:cut])


def everyday_pairs(training: TrainingSet) -> list[tuple[str, str]]:
    """Return texts with their nearest neighbours, with garbled copies, and with their answers."""
    rng = random.Random(0)
    texts = rng.sample(training.texts, 20 * N_NEIGHBOURS)
    vectors = ContextEncoder().fit_transform(texts)
    cosines = vectors[:N_NEIGHBOURS] @ vectors.T
    np.fill_diagonal(cosines, -1)
    near = [(texts[row], texts[other]) for row, other in enumerate(cosines.argmax(axis=1))]
    garbled = [(text, _garbled(text, other, rng)) for text, other in near[:N_GARBLED]]
    answered = [
        pair for pairs in training.answers.values() for pair in rng.sample(pairs, N_ANSWERS)
    ]
    return near + garbled + answered


def plain_blend(pairs: Any) -> np.ndarray:
    """Return a weighted sum of four columns, which holds up on any kind of text."""
    union = make_union(ContextAlignment(), SpellingOverlap(), verbose_feature_names_out=False)
    columns = union.set_output(transform="pandas").fit_transform(pairs)
    return (columns[list(BLEND)] @ list(BLEND.values())).to_numpy()


def similarity_pairs(training: TrainingSet) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return pairs, their scores and their weights."""
    rated, scores = datasets.fetch_stsbenchmark("train", return_X_y=True)
    labelled = meaning_pairs(training)[0]
    labelled = labelled[labelled.relation.isin(list(SCORES))]
    is_paws = labelled.source == "paws"
    edited = pd.concat(
        [
            labelled[~is_paws].sample(N_EDITED, random_state=0),
            labelled[is_paws].sample(N_PAWS, random_state=0),
        ]
    )
    # A model fitted on captions and news alone is erratic on other text. There it is taught to
    # follow the blend, put on the raters' scale.
    unrated = everyday_pairs(training)
    to_scale = np.polyfit(plain_blend(rated), scores, 1)
    parts = [
        (rated, scores, 1),
        (edited[["first", "second"]], edited.relation.map(SCORES), EDITED_WEIGHT),
        (enciphered(rated), scores, ENCIPHERED_WEIGHT),
        (unrated, np.polyval(to_scale, plain_blend(unrated)).clip(0, 5), EVERYDAY_WEIGHT),
    ]
    return (
        np.vstack([np.array(pairs, dtype=object) for pairs, _, _ in parts]),
        np.concatenate([targets for _, targets, _ in parts]),
        np.concatenate([np.full(len(pairs), weight) for pairs, _, weight in parts]),
    )
