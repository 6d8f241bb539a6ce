"""Edits that change little or nothing that matters, made by rule from real sentences.

Most other near copies conflict. Without these, any small change would look like a conflict.
"""

import random
from pathlib import Path
from typing import Any

from resources import edits
from resources.cache import digest, stored
from resources.edited_pairs import rule_hashes
from resources.edits import Edits
from resources.parsed import (
    children,
    extent,
    form_of,
    inflected,
    parse,
    relatives,
    replaced,
    rewritten,
)
from resources.published_pairs import Row

# Phrases that a sentence can do without.
OPTIONAL = {"amod", "advmod", "advcl", "acl", "relcl", "appos", "prep", "npadvmod", "compound"}


def article_changed(doc: Any, rng: random.Random) -> Edits:
    for token in doc[:-1]:
        if token.lower_ in ("a", "an"):
            yield replaced(token, rng.choice(["the", "the", ""]))
        elif token.lower_ == "the":
            indefinite = "an" if token.nbor().lower_[0] in "aeiou" else "a"
            yield replaced(token, rng.choice([indefinite * (token.head.tag_ == "NN"), ""]))


def aspect_changed(doc: Any, rng: random.Random) -> Edits:
    """Turn "runs" into "is running", and "ran" into "has run"."""
    for verb in doc:
        subjects = children(verb, "nsubj")
        if verb.pos_ == "VERB" and subjects and not children(verb, "aux", "neg"):
            is_one = subjects[0].tag_ in ("NN", "NNP") or subjects[0].lower_ in ("he", "she", "it")
            be, have = ("is", "has") if is_one else ("are", "have")
            if verb.tag_ in ("VBZ", "VBP") and subjects[0].lower_ != "i":
                yield replaced(verb, f"{be} {form_of(verb.lemma_, 'VBG')}")
            elif verb.tag_ == "VBD":
                yield replaced(verb, f"{have} {form_of(verb.lemma_, 'VBN')}")


def retold(doc: Any, rng: random.Random, relation: str) -> str:
    """Leave some optional phrases out, and replace some words by their relatives."""
    changes, end = {}, 0
    for token in doc:
        first, last = extent(token)
        is_free = token.dep_ in OPTIONAL and first >= end and last - first < len(doc) / 2
        if is_free and rng.random() < 0.2:
            changes[first, last], end = "", last
        elif token.i >= end and rng.random() < 0.25 and (others := relatives(token, relation)):
            changes[token.i, token.i + 1] = inflected(rng.choice(others), token)
            end = token.i + 1
    return rewritten(doc, changes)


def _harmless(sentences: list[str]) -> list[Row]:
    rng, rows = random.Random(0), []
    for doc in parse(sentences):
        for rule in (article_changed, aspect_changed, edits.synonym_used):
            if texts := list(rule(doc, rng)):
                relation = "same" if rule is article_changed else "reworded"
                rows.append((doc.text, rng.choice(texts), relation, rule.__name__))
    return rows


def _retellings(sentences: list[str]) -> list[Row]:
    rng = random.Random(0)
    rows = [
        (retold(doc, rng, "synonyms"), retold(doc, rng, relation), "unknown", "retold")
        for doc in parse(sentences)
        for relation in ("near", "siblings")
    ]
    return [row for row in rows if row[0] != row[1]]


def light_edits(to_edit: list[str], to_retell: list[str]) -> list[Row]:
    """Return sentences beside harmless edits, and pairs of retellings for the teacher to judge."""
    inputs = [to_edit, to_retell, rule_hashes(), digest(Path(__file__))]
    return stored("edits", inputs, lambda: _harmless(to_edit) + _retellings(to_retell))
