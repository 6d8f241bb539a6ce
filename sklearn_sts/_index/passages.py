"""Cutting long texts into passages, so that one relevant passage is enough to find them."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# An abstract or a long paragraph ranks best when it is left whole.
_LONGEST_WHOLE_TEXT = 3000
_SENTENCE_END = r"""[.?!]["'\u2019\u201d)\]]?"""
# A heading or a short paragraph stays with what follows it.
_PARAGRAPH = r".{200,}?\n[ \r]*\n\s*|.+"
# A short line that ends no sentence was only wrapped.
_LINES = rf".{{200,}}?(?:(?:{_SENTENCE_END}|。)[ \r]*\n|\n(?<=[^\n]{{200}}\n))|.+"
# A few sentences, among which one relevant sentence still shows in the vector. Failing a sure end
# of a sentence, a passage stops at a likely one, at the end of a line, or at a space.
_ENDS = [rf"{_SENTENCE_END}\s+(?![\sa-z\d])|[。\uff1f\uff01]", rf"{_SENTENCE_END}\s", r"\n", r"\s"]
_SENTENCES = "|".join([r".{1,800}\Z", *(rf".{{400,1200}}?(?:{end})" for end in _ENDS), ".{600}"])


def is_long(text: str) -> bool:
    return len(text) > _LONGEST_WHOLE_TEXT


def cut(text: str, patterns: Sequence[str] = (_PARAGRAPH, _LINES, _SENTENCES)) -> list[str]:
    """Return the passages that make up a text. What stays long is cut by the next pattern."""
    if not (patterns and is_long(text)):
        return [text]
    return [one for some in re.findall(patterns[0], text, re.S) for one in cut(some, patterns[1:])]


def cut_into_passages(texts: list[str]) -> tuple[list[str], NDArray[np.int64]]:
    """Return one passage or more for each text, and the row that each passage comes from."""
    cuts = list(map(cut, texts))
    rows = np.repeat(np.arange(len(texts)), list(map(len, cuts)))
    return [passage for passages in cuts for passage in passages], rows
