"""Measure what `find_duplicates` finds, and how often it is right.

Usage: python examples/duplicate_checks.py EVERYDAY PARAPHRASES [train|test]

EVERYDAY is a folder with banking77.jsonl.gz, whose records have a `text` and a `split`, and with
names.jsonl.gz, whose records have a `reference` list of different things. PARAPHRASES is one with
misspellings.tsv.gz, whose lines hold a real misspelling and its word, as codespell's dictionaries
list them. The package's own list comes from those too, so that check is not of unseen slips.
"""

import gzip
import json
import random
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import print_header, print_row

from sklearn_sts import datasets, find_duplicates, similarity


def lines_of(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [line.rstrip("\n") for line in file]


def misspelt(text: str, misspellings: dict[str, list[str]], shortest: int) -> str | None:
    words = [word for word in re.finditer(r"[\w'’]+", text) if word[0] in misspellings]
    words = [word for word in words if len(word[0]) >= shortest]
    if not words:
        return None
    word = rng.choice(words)
    return text[: word.start()] + rng.choice(misspellings[word[0]]) + text[word.end() :]


def with_letters_exchanged(text: str, shortest: int) -> str | None:
    places = [
        at
        for word in re.finditer(rf"\b[a-z]{{{shortest},}}\b", text)
        for at in range(word.start(), word.end() - 1)
        if text[at] != text[at + 1]
    ]
    if not places:
        return None
    at = rng.choice(places)
    return text[:at] + text[at + 1] + text[at] + text[at + 2 :]


def with_sentences_exchanged(text: str) -> str | None:
    sentences = re.split(r"(?<=[.?!])\s+", text.strip())
    is_two = len(sentences) == 2 and sentences[1][-1] in ".?!"
    return " ".join(reversed(sentences)) if is_two else None


def leaders(texts: list[str], **options: object) -> dict[int, int]:
    groups = find_duplicates(texts, **options)
    return {row: group.representative for group in groups for row in group.duplicates}


def print_recall(name: str, texts: list[str], copies: list[str | None], **options: object) -> None:
    sources = [row for row, copy in enumerate(copies) if copy]
    found = leaders(texts + [copy for copy in copies if copy], **options)
    hits = [found.get(at) == found.get(row, row) for at, row in enumerate(sources, len(texts))]
    print_row(name, len(hits), f"{np.mean(hits):.3f}")


everyday, paraphrases = map(Path, sys.argv[1:3])
split = sys.argv[3] if len(sys.argv) > 3 else "test"
rng = random.Random(0)
records = map(json.loads, lines_of(everyday / "banking77.jsonl.gz"))
texts = [record["text"] for record in records if record["split"] == split]
misspellings = defaultdict(list)
for line in lines_of(paraphrases / "misspellings.tsv.gz"):
    wrong, right = line.split("\t")
    misspellings[right].append(wrong)

print_header(f"banking77 {split} rows, copied with", "Copies", "Share found")
for shortest, which in [(1, "any word"), (4, "a word of 4+ letters"), (6, "a word of 6+ letters")]:
    copies = [misspelt(text, misspellings, shortest) for text in texts]
    print_recall(f"{which} misspelt", texts, copies)
for shortest in (6, 8):
    copies = [with_letters_exchanged(text, shortest) for text in texts]
    print_recall(f"two letters exchanged in a word of {shortest}+ letters", texts, copies)
print_recall("every letter a capital", texts, [text.upper() for text in texts])
print_recall("other closing punctuation", texts, [text.rstrip(".?! ") + "?!" for text in texts])

# One row in thirty, as the rows come in runs of one intent that may well repeat each other.
few = texts[::30]
print_header("The same, with `reranker=similarity`", "Copies", "Share found")
for change, copies in {
    "a greeting and thanks": [f"Hi, {text} Thanks!" for text in few],
    "a filler": [f"Um, {text}" for text in few],
    "two sentences exchanged": list(map(with_sentences_exchanged, few)),
    "any word misspelt": [misspelt(text, misspellings, 1) for text in few],
}.items():
    print_recall(change, few, copies, reranker=similarity)

lists = [json.loads(line)["reference"] for line in lines_of(everyday / "names.jsonl.gz")]
merged = [(names[first], names[row]) for names in lists for row, first in leaders(names).items()]
print_header("Reference lists of names", "Names", "Merged", "Which")
print_row(len(lists), sum(map(len, lists)), len(merged), "; ".join(map(" = ".join, merged)))

print_header("Labelled pairs", "Merged", "Precision", "Recall")
for name, fetch, least in [
    ("STS Benchmark", datasets.fetch_stsbenchmark, 4),
    ("MRPC", datasets.fetch_mrpc, 1),
]:
    pairs, gold = fetch(split, return_X_y=True)
    is_merged = np.array([bool(find_duplicates(pair)) for pair in pairs])
    n_right = (gold[is_merged] >= least).sum()
    precision = f"{n_right / is_merged.sum():.3f}" if is_merged.any() else "none merged"
    print_row(
        f"{name} {split}", is_merged.sum(), precision, f"{n_right / (gold >= least).sum():.3f}"
    )
