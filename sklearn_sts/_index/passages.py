"""Cutting long texts into passages, so that one relevant passage is enough to find them."""

import math

import numpy as np
from numpy.typing import NDArray

# An abstract or a long paragraph ranks best when it is left whole.
_LONGEST_WHOLE_TEXT = 3000
# A few sentences, among which one relevant sentence still shows in the vector.
_PASSAGE_LENGTH = 600
# How far before its even share a passage may end, to end with a sentence.
_LEEWAY = 250
_BREAKS = ("\n\n", ". ", "。", "? ", "! ", "\n", " ")


def is_long(text: str) -> bool:
    return len(text) > _LONGEST_WHOLE_TEXT


def _cut(text: str) -> list[str]:
    n_passages = math.ceil(len(text) / _PASSAGE_LENGTH)
    passages, start = [], 0
    for number in range(1, n_passages):
        even = number * len(text) // n_passages
        places = (text.rfind(mark, even - _LEEWAY, even) for mark in _BREAKS)
        end = next((place + 1 for place in places if place >= 0), even)
        passages.append(text[start:end])
        start = end
    return [*passages, text[start:]]


def cut_into_passages(texts: list[str]) -> tuple[list[str], NDArray[np.int64]]:
    """Return one passage or more for each text, and the row that each passage comes from."""
    cuts = [_cut(text) if is_long(text) else (text,) for text in texts]
    rows = np.repeat(np.arange(len(texts)), list(map(len, cuts)))
    return [passage for passages in cuts for passage in passages], rows
