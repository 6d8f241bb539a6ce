"""Pairs labelled by what each text says of the other, for the network that compares meanings."""

import collections
import random
from collections.abc import Callable
from typing import Any

import pandas as pd
import spacy
from joblib import Memory

from examples import everyday
from examples.common import CACHE
from resources import edits
from resources.training_set import TrainingSet

N_SENTENCES = 40_000
MAX_WORDS = 16
COLUMNS = ["first", "second", "relation", "source"]
# Few sentences fit these rules, so all their results are edited again.
SCARCE = ["made_passive", "phrases_exchanged", "negated_opposite"]


def _parse(texts: list[str]) -> list[Any]:
    return list(spacy.load("en_core_web_sm", exclude=["ner"]).pipe(texts, batch_size=256))


def _edit(doc: Any, rules: list[Callable], rng: random.Random, limit: int) -> list[tuple[str, str]]:
    """Return (rule, text) for up to `limit` of the rules that fit a sentence."""
    made = [(rule.__name__, list(rule(doc, rng))) for rule in rules]
    fitting = [(name, rng.choice(texts)) for name, texts in made if texts]
    return rng.sample(fitting, min(limit, len(fitting)))


@Memory(CACHE, verbose=0).cache
def edited_pairs(
    sentences: list[str], paraphrases: list[tuple[str, str]]
) -> tuple[list[tuple[str, str, str, str]], dict[str, str]]:
    """Return rows of (first, second, relation, source), and each word's usual tag."""
    rng, rows, reworded = random.Random(0), [], list(paraphrases)
    tags = collections.defaultdict(collections.Counter)
    for doc in _parse(sentences):
        for token in doc:
            tags[token.lower_][token.tag_] += 1
        kept = _edit(doc, edits.KEEPING, rng, 3)
        rows += [(doc.text, text, "same", rule) for rule, text in kept]
        reworded += [
            (doc.text, text) for rule, text in kept if rule in SCARCE or rng.random() < 0.2
        ]
        for rules, relation, share in [
            (edits.CONFLICTING, "conflict", 1),
            (edits.CONFLICTING, "conflict", 0.3),
            ([edits.word_replaced], "other", 0.3),
            ([edits.detail_dropped], "entailment", 0.3),
        ]:
            if rng.random() < share:
                rows += [
                    (doc.text, text, relation, rule) for rule, text in _edit(doc, rules, rng, 1)
                ]
        rows += [
            (first, second, "same" if agree else "conflict", "compared")
            for first, second, agree in edits.compared(doc, rng)
        ]
    # Editing a paraphrase again keeps the network from reading "many changes" as "same meaning".
    for (first, _), doc in zip(reworded, _parse([second for _, second in reworded]), strict=True):
        for rules, relation in [(edits.CONFLICTING, "conflict"), (edits.KEEPING, "same")]:
            made = _edit(doc, rules, rng, 1)
            rows += [(first, text, relation, f"reworded and {rule}") for rule, text in made]
    return rows, {word: counts.most_common(1)[0][0] for word, counts in tags.items()}


def with_one_way_entailment(pairs: pd.DataFrame) -> pd.DataFrame:
    """Mark the entailed texts that say clearly less, and so cannot entail the first in turn."""
    is_shorter = pairs["second"].str.len() < 0.7 * pairs["first"].str.len()
    says_less = (pairs.relation == "entailment") & (is_shorter | (pairs.source == "detail_dropped"))
    return pairs.assign(relation=pairs.relation.mask(says_less, "says less"))


def meaning_pairs(training: TrainingSet) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return real and rule-made pairs, and each word's usual tag."""
    rng = random.Random(0)
    short = [text for text in training.texts if 3 <= len(text.split()) <= MAX_WORDS]
    entailed = [
        (premise, hypothesis)
        for premise, hypothesis, label in training.judged
        if label == "entailment"
        and len(premise.split()) <= min(MAX_WORDS, len(hypothesis.split()) + 2)
    ]
    rows, tags = edited_pairs(
        rng.sample(short, N_SENTENCES), training.paraphrases["tatoeba"] + entailed
    )
    relations = {"entailment": "entailment", "neutral": "other", "contradiction": "contradiction"}
    rows += [(a, b, relations[label], "judged") for a, b, label in training.judged]
    quotas = {
        "tatoeba": 20_000,
        "rewritten-questions": 5000,
        "disfluent-questions": 2000,
        "wikisplit": 2000,
    }
    for name, quota in quotas.items():
        rows += [(a, b, "same", name) for a, b in training.paraphrases[name][:quota]]
    paws = everyday.rows_of("paws", "valid")[: -everyday.PAWS_HELD_OUT]
    # A few of these sentences come again in the test split.
    tested = set(everyday.rows_of("paws", "test")[["text1", "text2"]].to_numpy().ravel())
    rows += [
        (row.text1, row.text2, "same" if row.label else "conflict", "paws")
        for row in paws.itertuples()
        if tested.isdisjoint([row.text1, row.text2])
    ]
    return with_one_way_entailment(pd.DataFrame(rows, columns=COLUMNS)), tags
