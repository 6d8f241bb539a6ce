"""Small generated texts with known structure."""

import itertools
from pathlib import Path

import numpy as np

from sklearn_sts import WordVectors

ROOT = Path(__file__).parent.parent
SUBJECTS = "cat dog horse doctor teacher farmer pilot child".split()
VERBS = "eats paints carries buys finds washes".split()
OBJECTS = "bread apples stones books flowers shoes maps".split()
PARTS = list(itertools.product(SUBJECTS, VERBS, OBJECTS))


def sentence(parts):
    return "The {} {} the {}.".format(*parts)


TEXTS = [sentence(parts) for parts in PARTS]


def toy_vectors(n_features=12):
    words = ["the", ".", *SUBJECTS, *VERBS, *OBJECTS]
    matrix = np.random.RandomState(0).normal(size=(len(words), n_features))
    return WordVectors(words, matrix, counts=[5000, 5000] + [10] * (len(words) - 2))


def scored_pairs(n_pairs, seed=0):
    """Pairs scored by how many of subject, verb and object they share, from 0 to 3."""
    rng = np.random.RandomState(seed)
    pairs, scores = [], []
    for _ in range(n_pairs):
        first, other = (PARTS[row] for row in rng.randint(len(PARTS), size=2))
        second = [a if rng.rand() < 0.45 else b for a, b in zip(first, other, strict=True)]
        pairs.append((sentence(first), sentence(second)))
        scores.append(sum(a == b for a, b in zip(first, second, strict=True)))
    return np.array(pairs, dtype=object), np.array(scores, dtype=float)


def stories(n_stories, seed=0):
    """Each ends with the subject after its own, which no cosine can guess."""
    rng = np.random.RandomState(seed)
    rows = [
        [
            sentence((SUBJECTS[(hero + (step == 4)) % 8], rng.choice(VERBS), rng.choice(OBJECTS)))
            for step in range(5)
        ]
        for hero in rng.randint(8, size=n_stories)
    ]
    return np.array(rows, dtype=object)


def cloze_items(n_items, seed=1):
    rng = np.random.RandomState(seed)
    items, answers = [], rng.randint(2, size=n_items)
    for story, answer in zip(stories(n_items, seed), answers, strict=True):
        rival = rng.choice([name for name in SUBJECTS if name not in story[4]])
        endings = [story[4], sentence((rival, rng.choice(VERBS), rng.choice(OBJECTS)))]
        items.append([*story[:4], *(endings[::-1] if answer else endings)])
    return np.array(items, dtype=object), answers
