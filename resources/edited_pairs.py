"""Pairs made by applying the rules of `edits` to real sentences."""

import collections
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

from resources import edits, parsed, related_words
from resources.cache import digest, stored
from resources.parsed import parse
from resources.published_pairs import Row

# Few sentences fit these rules, so all their results are edited again.
SCARCE = ["made_passive", "phrases_exchanged", "negated_opposite"]
# Rules, the relation that they make, and the share of sentences that get one of them.
PLAN = [
    (edits.KEEPING, "same", 1),
    (edits.KEEPING, "same", 0.3),
    (edits.CONFLICTING, "conflict", 1),
    (edits.CONFLICTING, "conflict", 0.3),
    ([edits.party_replaced], "conflict", 0.3),
    ([edits.keywords_alone], "fragment", 0.25),
    ([edits.synonym_used], "unknown", 0.2),
    ([edits.near_word_used], "unknown", 0.35),
    ([edits.many_words_replaced], "unknown", 0.3),
    ([edits.word_replaced], "replaced", 0.35),
    ([edits.detail_dropped], "says less", 0.2),
]


def _edit(doc: Any, rules: list[Callable], rng: random.Random) -> list[tuple[str, str]]:
    """Return the name and a result of one rule that fits a sentence, or nothing."""
    for rule in rng.sample(rules, len(rules)):
        if texts := [text for text in rule(doc, rng) if text and text != doc.text]:
            return [(rule.__name__, rng.choice(texts))]
    return []


def _edited(sentences: list[str]) -> tuple[list[Row], dict[str, str]]:
    rng, rows, tags = random.Random(0), [], collections.defaultdict(collections.Counter)
    for doc in parse(sentences):
        for token in doc:
            tags[token.lower_][token.tag_] += 1
        for rules, relation, share in PLAN:
            if rng.random() < share:
                rows += [(doc.text, text, relation, rule) for rule, text in _edit(doc, rules, rng)]
        for rule in (edits.compared, edits.obliged):
            rows += [
                (first, second, "same" if agree else "conflict", rule.__name__)
                for first, second, agree in rule(doc, rng)
            ]
    return rows, {word: counts.most_common(1)[0][0] for word, counts in tags.items()}


def _edited_again(paraphrases: list[tuple[str, str]]) -> list[Row]:
    rng, rows = random.Random(0), []
    for (first, _), doc in zip(paraphrases, parse([text for _, text in paraphrases]), strict=True):
        for rules, relation in [(edits.CONFLICTING, "conflict"), (edits.KEEPING, "reworded")]:
            rows += [(first, text, relation, "edited again") for _, text in _edit(doc, rules, rng)]
    return rows


def rule_hashes() -> list[str]:
    """Return the hashes of the code that edits depend on."""
    modules = (edits, parsed, related_words)
    return [digest(Path(name)) for name in (__file__, *(module.__file__ for module in modules))]


def edited_pairs(sentences: list[str]) -> tuple[list[Row], dict[str, str]]:
    """Return sentences beside their edits, and each word's usual tag."""
    return stored("edits", [sentences, rule_hashes()], lambda: _edited(sentences))


def edited_paraphrases(paraphrases: list[tuple[str, str]]) -> list[Row]:
    """Edit the second text of each, so that "many changes" does not come to mean "the same"."""
    return stored("edits", [paraphrases, rule_hashes()], lambda: _edited_again(paraphrases))
