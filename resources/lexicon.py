"""What the pair network knows of each entry of a vocabulary: its lemma, opposites and kind."""

import numpy as np
from nltk.corpus import wordnet

from resources.edits import EQUIVALENTS, OPPOSITES
from sklearn_sts._context.network import Weights
from sklearn_sts._text.lexicon import AUXILIARIES, FUNCTION_WORDS, NEGATIONS

# These lemmas are kinds by themselves. Rarer ones would be learned by heart.
N_COMMON_LEMMAS, MAX_OPPOSITES = 4000, 4
_WORDNET_POS = {"N": "n", "V": "v", "J": "a", "R": "r"}


def _lemma(word: str, tag: str) -> str:
    forms = (wordnet.morphy(word, pos) for pos in _WORDNET_POS.get(tag[:1], "vna"))
    return next(filter(None, forms), word)


def lexicon(words: list[str], counts: np.ndarray, tags: dict[str, str]) -> Weights:
    """Return each entry's lemma, opposites and kind, with a last row for unknown words."""
    rows = {word: row for row, word in enumerate(words)}
    listed = [
        word for group in OPPOSITES + EQUIVALENTS for phrase in group for word in phrase.split()
    ]
    own_kind = {*listed, *FUNCTION_WORDS, *AUXILIARIES, *NEGATIONS, *"<>=+-$%"}
    lemmas = [rows.get(_lemma(word, tags.get(word, "")), row) for word, row in rows.items()]
    common = set(np.argsort(-np.bincount(lemmas, counts), kind="stable")[:N_COMMON_LEMMAS].tolist())
    opposites = np.full((len(rows) + 1, MAX_OPPOSITES), -1, dtype=np.int32)
    kinds = []
    for word, row in rows.items():
        senses = wordnet.lemmas(words[lemmas[row]])
        found = [
            other for group in OPPOSITES if word in group and len(group) == 2 for other in group
        ]
        found += [antonym.name() for sense in senses for antonym in sense.antonyms()]
        known = [lemmas[rows[other]] for other in found if other in rows and other != word]
        distinct = list(dict.fromkeys(known))[:MAX_OPPOSITES]
        opposites[row, : len(distinct)] = distinct
        if word.removeprefix("##").isdigit():
            kinds.append("a number")
        elif word.startswith("##"):
            kinds.append("a later piece")
        elif word in own_kind:
            kinds.append(word)
        else:
            kinds.append(
                words[lemmas[row]] if lemmas[row] in common else f"tagged {tags.get(word)}"
            )
    return {
        "lemmas": np.array([*lemmas, -1], dtype=np.int32),
        "opposites": opposites,
        "kinds": np.unique([*kinds, "tagged None"], return_inverse=True)[1].astype(np.int16),
    }
