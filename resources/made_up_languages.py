"""English pairs put word for word into other languages, to teach when to go by spelling.

A word becomes the one of the same frequency rank. That keeps no meaning, but it keeps what the
two texts share, in words that fall into pieces as real ones do.
"""

import functools
import random
import re
import zlib

import wordfreq

LANGUAGES = "de es fr it nl pl pt ru sv tr fi id cs el uk ar hi ko zh ja zh ja".split()
N_WORDS = 20_000


@functools.cache
def _words(language: str) -> list[str]:
    return [word for word in wordfreq.top_n_list(language, N_WORDS) if word.isalpha()]


@functools.cache
def _english_ranks() -> dict[str, int]:
    return {word: rank for rank, word in enumerate(_words("en"))}


def _translated(text: str, language: str, rng: random.Random) -> str:
    words, has_spaces = _words(language), language not in ("zh", "ja")

    def translate(found: re.Match) -> str:
        english = found[0].lower()
        if found[0].istitle() and found.start() and words[0].isascii():  # Names stay.
            return found[0]
        stem = re.sub(r"(?<=...)(ing|ed|s)$", "", english)
        rank = _english_ranks().get(stem, _english_ranks().get(english, zlib.crc32(stem.encode())))
        # Translators choose other words, and grammar changes their endings.
        word = words[(rank + (rng.random() < 0.1)) % len(words)]
        is_inflected = has_spaces and len(word) > 4 and (stem != english or rng.random() < 0.15)
        return word[:-1] + rng.choice(words)[-2:] if is_inflected else word

    text = re.sub(r"[A-Za-z]+", translate, text)
    return text if has_spaces else text.replace(" ", "")


def in_other_languages(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Put both texts of each pair into one language, chosen at random."""
    rng = random.Random(0)
    languages = rng.choices(LANGUAGES, k=len(pairs))
    return [
        (_translated(first, language, rng), _translated(second, language, rng))
        for (first, second), language in zip(pairs, languages, strict=True)
    ]


def reordered_in_other_languages(texts: list[str]) -> list[tuple[str, str]]:
    """Return each text in another language, in two orders. Many languages leave the order free."""
    rng, pairs = random.Random(1), []
    for text in texts:
        words = _translated(text.lower().rstrip(".?!"), rng.choice(LANGUAGES), rng).split()
        if len(words) > 2:
            start, end = sorted(rng.sample(range(1, len(words)), 2))
            moved = rng.choice(
                [words[end:] + words[start:end] + words[:start], words[end:] + words[:end]]
            )
            pairs.append((" ".join(words), " ".join(moved)))
    return pairs
