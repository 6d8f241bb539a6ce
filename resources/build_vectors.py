"""Build the built-in vectors: ``python -m resources.build_vectors``.

docs/model-card.md lists what it needs. It prints results on the development pairs only.
"""

import argparse
import collections

import numpy as np
from sklearn.preprocessing import normalize
from transformers import AutoTokenizer

from examples.common import development_sets
from resources.corpus import read_corpus
from resources.evaluation_sets import overlapping
from resources.teachers import teacher_vectors
from sklearn_sts import PairCosine, SIFTransformer, WordVectors, datasets, distill_vectors, metrics
from sklearn_sts._vectors.sources import BUILTIN

# Each teacher's share of the cosine.
TEACHERS = {"paraphrase-MiniLM-L6-v2": 0.8, "all-MiniLM-L6-v2": 0.2}
N_WIKIPEDIA_WORDS = 62_000
N_CORPUS_WORDS = 3000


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
    ).quantize()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--compare", action="store_true", help="score other recipes, and save nothing"
    )
    (texts, triplets), development = training_data(), development_sets()
    print(f"{len(set(texts)):,} texts and {len(triplets):,} triplets")
    recipes = {"as shipped": (texts, triplets, TEACHERS)}
    if compare := parser.parse_args().compare:
        recipes |= {f"{name} alone": (texts, triplets, {name: 1}) for name in TEACHERS}
        recipes |= {
            "no triplets": (texts, None, TEACHERS),
            "half the text": (texts[::2], triplets, TEACHERS),
        }
    for recipe, parts in recipes.items():
        vectors = distill(*parts)
        model = PairCosine(SIFTransformer(vectors))
        scores = {
            name: round(100 * metrics.spearman(y, model.fit(X).predict(X)), 1)
            for name, (X, y) in development.items()
        }
        print(recipe, vectors, scores, flush=True)
    if not compare:
        vectors.save(BUILTIN)


if __name__ == "__main__":
    main()
