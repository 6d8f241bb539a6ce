"""Measure search beside BM25 and character TF-IDF, on the everyday data.

By default it scores the rows that settings are chosen on; --test scores the test rows.
"""

import argparse
import functools
from collections.abc import Callable

import bm25s
import numpy as np
import pandas as pd
import Stemmer
from common import print_header, print_row
from everyday import read, rows_of
from sklearn.feature_extraction.text import TfidfVectorizer

from sklearn_sts import search

# From queries and a corpus to the rows of each query's ten best texts.
Ranker = Callable[[list[str], list[str]], np.ndarray]

N_TASKS_TO_CHOOSE_ON = 12
DISCOUNTS = 1 / np.log2(np.arange(2, 12))


def ours(queries: list[str], corpus: list[str], **options: object) -> np.ndarray:
    return np.array([[row for row, _ in found] for found in search(queries, corpus, **options)])


def bm25(queries: list[str], corpus: list[str]) -> np.ndarray:
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index = bm25s.BM25()
    index.index(bm25s.tokenize(corpus, **options), show_progress=False)
    return index.retrieve(bm25s.tokenize(queries, **options), k=10, show_progress=False).documents


def characters(queries: list[str], corpus: list[str]) -> np.ndarray:
    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), dtype=np.float32)
    vectors = tfidf.fit_transform(queries + corpus)
    cosines = (vectors[: len(queries)] @ vectors[len(queries) :].T).toarray()
    return np.argsort(-cosines, axis=1, kind="stable")[:, :10]


def misspelt(text: str, rng: np.random.Generator) -> str:
    """Drop, double or swap a letter in every other word of five letters or more."""
    words = text.split()
    for place, word in enumerate(words):
        if len(word) >= 5 and rng.random() < 0.5:
            at = rng.integers(1, len(word) - 1)
            first, second = word[at : at + 2]
            slip = rng.choice([second, first + first + second, second + first])
            words[place] = word[:at] + slip + word[at + 2 :]
    return " ".join(words)


def ndcg(rank: Ranker, name: str, split: str, with_slips: bool = False) -> float:
    corpus, asked = read(f"{name}-corpus"), rows_of(f"{name}-queries", split)
    rng = np.random.default_rng(0)
    queries = [misspelt(query, rng) if with_slips else query for query in asked["query"]]
    found = rank(queries, (corpus.title + " " + corpus.text).tolist())
    return np.mean(
        [
            DISCOUNTS @ np.isin(rows, relevant) / DISCOUNTS[: len(relevant)].sum()
            for rows, relevant in zip(found, asked.relevant, strict=True)
        ]
    )


def first_span_accuracy(split: str, n_joined: int, gap: str = "") -> float:
    """Join SciFact's abstracts into documents. How often does the first span lie in a right one?"""
    corpus, asked = read("scifact-corpus"), rows_of("scifact-queries", split)
    abstracts = (corpus.title + " " + corpus.text).tolist()
    groups = [abstracts[first : first + n_joined] for first in range(0, len(abstracts), n_joined)]
    found, n_right = search(asked["query"], list(map(gap.join, groups)), k=1), 0
    for [match], relevant in zip(found, asked.relevant, strict=True):
        ends = np.cumsum([len(abstract + gap) for abstract in groups[match.row]])
        first, last = n_joined * match.row + ends.searchsorted(
            [match.start, match.end - 1], "right"
        )
        n_right += first == last and first in relevant
    return n_right / len(asked)


def across_languages(split: str, encoder: str) -> dict[str, list[float]]:
    """Find English sentences' partners, of which every other one is translated into German."""
    pairs = rows_of("stsb-translated", split).query("label >= 4")
    english, german = (pairs[pairs.language == language] for language in ("en", "de"))
    is_german = np.arange(len(english)) % 2 == 1
    partners = np.where(is_german, german.text2.to_numpy(), english.text2.to_numpy())
    shares = {}
    for name, weight in {"default": "auto", "cosine alone": 0}.items():
        rows = ours(english.text1, partners, k=1, encoder=encoder, lexical_weight=weight)[:, 0]
        shares[name] = [np.mean((partners[rows] == partners)[is_german])]
    return shares


def names_accuracies(rank: Ranker, split: str) -> list[float]:
    tasks = read("names") if split == "test" else read("names")[:N_TASKS_TO_CHOOSE_ON]
    accuracies = []
    for task in tasks.itertuples():
        matches = np.array(task.match, dtype=float)
        is_right = rank(task.names, task.reference)[:, 0] == matches
        accuracies.append(is_right[matches >= 0].mean())
    return accuracies


def partner_accuracy(rank: Ranker, pairs: pd.DataFrame) -> float:
    """Return how often a sentence finds its partner, or a copy of it, first."""
    partners = pairs.text2.to_numpy()
    return np.mean(partners[rank(pairs.text1.tolist(), partners.tolist())[:, 0]] == partners)


def print_shares(job: str, shares: list[float]) -> None:
    print_row(job, *(f"{100 * share:.1f}" for share in shares))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--test", action="store_true", help="score the test rows")
parser.add_argument("--multilingual", metavar="MODEL", help="also try this Hub model as encoder")
parser.add_argument("--cases", help="also score a tab-separated file of query, right and wrong")
arguments = parser.parse_args()
split = "test" if arguments.test else "valid"
rankers = [ours, bm25, characters]

print_header(f"Job ({split} rows)", "Default", "BM25", "Character TF-IDF")
print_shares("SciFact, nDCG@10", [ndcg(rank, "scifact", split) for rank in rankers])
by_cosine = functools.partial(ours, lexical_weight=0)
print_shares("SciFact, by the cosine alone", [ndcg(by_cosine, "scifact", split)])
print_shares("SciFact, misspelt queries", [ndcg(rank, "scifact", split, True) for rank in rankers])
print_shares("SciFact, top 1", [first_span_accuracy(split, 1)])
for name, gap in {"blank lines": "\n\n", "spaces alone": " "}.items():
    print_shares(f"The same, joined by twenties with {name}", [first_span_accuracy(split, 20, gap)])
if split == "test":  # It has no other rows.
    print_shares("Cranfield, nDCG@10", [ndcg(rank, "cranfield", split) for rank in rankers])
by_task = np.array([names_accuracies(rank, split) for rank in rankers])
print_shares(f"Names, top 1, {by_task.shape[1]} tasks", by_task.mean(axis=1))
if split == "test":
    print_shares("Names, the tasks not chosen on", by_task[:, N_TASKS_TO_CHOOSE_ON:].mean(axis=1))
close_pairs = rows_of("stsb-translated", split).query("label >= 4 and language != 'en'")
by_language = {
    language: [partner_accuracy(rank, pairs) for rank in rankers]
    for language, pairs in close_pairs.groupby("language")
}
for language, shares in by_language.items():
    print_shares(f"Partner sentence, top 1, {language}", shares)
print_shares("Partner sentence, mean of languages", np.mean(list(by_language.values()), axis=0))
if arguments.cases:
    cases = pd.read_csv(arguments.cases, sep="\t", dtype=str, keep_default_na=False).itertuples()
    wins = [ours([case.query], [case.wrong, case.right])[0, 0] == 1 for case in cases]
    print_shares("Cases, the right text before the wrong one", [np.mean(wins)])
if arguments.multilingual:
    for name, shares in across_languages(split, arguments.multilingual).items():
        print_shares(f"Partner in the other of two languages, {name}", shares)
