"""`ContextEncoder`'s lessons: texts that its teacher encodes, and texts that go together."""

import itertools
import random

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from resources.teachers import ALL_MINILM, PARAPHRASE_MINILM, teacher_vectors
from resources.training_set import TrainingSet
from resources.training_text import sample, with_words
from sklearn_sts._core.batching import distinct, spans
from sklearn_sts._encoders.context_training import Lessons

# On development data, this mean is better than the first model at STS, and as good at answers.
TEACHER = {ALL_MINILM: 0.75, PARAPHRASE_MINILM: 0.25}

# The teacher's time sets these quotas. A source that is not named gives the usual number.
USUAL_TEXTS, USUAL_PASSAGES, USUAL_PARAPHRASES = 25_000, 6_000, 10_000
TEXTS = {
    "framenet": 60_000,
    "job-titles": 10_000,
    "organisation-names": 12_000,
    "stackexchange-everyday": 220_000,
    "stackexchange-knowledge": 50_000,
    "stackoverflow": 12_000,
    "tatoeba": 130_000,
}
PASSAGES = {
    "arxiv": 8_000,
    "clothing-reviews": 3_000,
    "dolly": 10_000,
    "medquad": 14_000,
    "stackexchange-bodies": 18_000,
    "textbook-glossary": 10_000,
    "textbooks": 11_000,
    "wikipedia": 45_000,
}
SENTENCES = {"arxiv": 6_000, "medquad": 25_000, "textbooks": 15_000, "wikipedia": 35_000}
PARAPHRASES = {
    "bible": 0,
    "disfluent-questions": 0,
    "phrase-synonyms": 20_000,
    "tatoeba": 20_000,
    "wikisplit": 0,
}
# Pairs of these sources are also told from the others of their batch.
CONTRASTED_PARAPHRASES = {
    "disease-names": 6000,
    "product-titles": 16_000,
    "rewritten-questions": 5000,
    "tatoeba": 20_000,
}
# Contrast teaches what an answer looks like. For search, more of it does worse than the teacher.
CONTRASTED_PASSAGES = {"clapnq": 2000, "dolly": 4000, "natural-questions": 1200, "squad": 16_000}
N_MISSPELT = 30_000
# A passage takes six times as long to learn from as a sentence, so it counts for more.
PASSAGE_CHARACTERS, PASSAGE_WEIGHT = 200, 2


def taught_texts(training: TrainingSet) -> list[str]:
    """Return the texts that the teacher encodes."""
    texts = with_words([text for row in training.judged for text in row[:2]], 3, 30)
    for name, rows in training.texts.items():
        texts += sample(rows, TEXTS.get(name, USUAL_TEXTS))
    for name, rows in training.paraphrases.items():
        texts += itertools.chain(*sample(rows, PARAPHRASES.get(name, USUAL_PARAPHRASES)))
    for name, quota in SENTENCES.items():
        texts += sample(training.sentences(name), quota)
    for name, rows in training.passages.items():
        texts += itertools.chain(*sample(rows, PASSAGES.get(name, USUAL_PASSAGES)))
    texts += [text for line in training.rewordings for text in line.same + line.near_misses]
    return list(dict.fromkeys(filter(None, texts)))


def misspelt(texts: list[str], misspellings: dict[str, str], rng: random.Random) -> dict[int, str]:
    """Return the texts that can be, by row, each with one word misspelt as people really do."""
    wrong_forms, copies = {}, {}
    for wrong, right in misspellings.items():
        wrong_forms.setdefault(right, []).append(wrong)
    for row, text in enumerate(texts):
        words = text.split()
        if places := [place for place, word in enumerate(words) if word in wrong_forms]:
            place = rng.choice(places)
            words[place] = rng.choice(wrong_forms[words[place]])
            copies[row] = " ".join(words)
    return copies


def _targets(texts: list[str], n_features: int) -> np.ndarray:
    """Return the teacher's vectors, centred and reduced, at the length of each text's weight."""
    vectors = teacher_vectors(TEACHER, texts)
    pca = PCA(n_features, svd_solver="covariance_eigh")
    pca.fit(vectors[:: 1 + len(texts) // 100_000].astype(np.float32))
    weights = np.array([PASSAGE_WEIGHT if len(text) > PASSAGE_CHARACTERS else 1 for text in texts])
    targets = np.empty((len(texts), n_features), dtype=np.float16)
    for rows in spans(0, len(texts), 50_000):
        targets[rows] = (
            normalize(pca.transform(vectors[rows].astype(np.float32))) * weights[rows, None]
        )
    return targets


def _groups(training: TrainingSet) -> list[list[tuple[str, ...]]]:
    """Return, for each kind of text, rows of a text, its match, and any that does not match."""
    # Entailment holds up the STS figure, and is small beside the rest.
    groups = [training.triplets()] * 2
    groups.append(
        [
            (line.same[own], same, line.near_misses[own])
            for line in training.rewordings
            for own in (0, 1)
            for same in line.same[2:]
        ]
    )
    for sources, quotas in [
        (training.paraphrases, CONTRASTED_PARAPHRASES),
        (training.passages, CONTRASTED_PASSAGES),
    ]:
        groups += [
            sample([row for row in sources[name] if row[0]], quota)
            for name, quota in quotas.items()
        ]
    return groups


def make_lessons(training: TrainingSet, n_features: int) -> Lessons:
    taught, groups, rng = taught_texts(training), _groups(training), random.Random(0)
    targets, chosen = _targets(taught, n_features), rng.sample(range(len(taught)), N_MISSPELT)
    copies = misspelt([taught[row] for row in chosen], training.misspellings, rng)
    taught += copies.values()
    texts, rows = distinct(taught + [text for group in groups for row in group for text in row])
    sizes = [len(taught), *(len(group) * len(group[0]) for group in groups)]
    taught_rows, *group_rows = np.split(rows, np.cumsum(sizes)[:-1])
    return Lessons(
        texts,
        taught_rows,
        np.vstack([targets, targets[[chosen[row] for row in copies]]]),
        [some.reshape(len(group), -1) for some, group in zip(group_rows, groups, strict=True)],
    )
