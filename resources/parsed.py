"""Parsing sentences with spaCy, and rewriting what it has parsed."""

import functools
from collections.abc import Iterator
from typing import Any

import lemminflect
import spacy

from resources.related_words import related

_WORDNET_POS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


def parse(texts: list[str]) -> Iterator[Any]:
    return spacy.load("en_core_web_sm", exclude=["ner"]).pipe(texts, batch_size=256)


def rewritten(doc: Any, changes: dict[tuple[int, int], str]) -> str:
    """Replace runs of tokens, each given as (first, after the last)."""
    parts, done = [], 0
    for (start, end), text in sorted(changes.items()):
        parts += [doc[done:start].text_with_ws, " ", text, " "]
        done = end
    return " ".join("".join([*parts, doc[done:].text]).split())


def extent(token: Any) -> tuple[int, int]:
    return token.left_edge.i, token.right_edge.i + 1


def children(token: Any, *relations: str) -> list[Any]:
    return [child for child in token.children if child.dep_ in relations]


def replaced(token: Any, text: str) -> str:
    return rewritten(token.doc, {(token.i, token.i + 1): text})


@functools.cache
def form_of(lemma: str, tag: str) -> str:
    return next(iter(lemminflect.getInflection(lemma, tag)), lemma)


def inflected(lemma: str, like: Any) -> str:
    head, *rest = lemma.lower().split("_")
    if rest and like.pos_ != "VERB":
        return " ".join([head, *rest])
    return " ".join([form_of(head, like.tag_), *rest])


def relatives(token: Any, relation: str) -> list[str]:
    pos = _WORDNET_POS.get(token.pos_)
    return related(token.lemma_, pos).get(relation, []) if pos and not token.is_stop else []
