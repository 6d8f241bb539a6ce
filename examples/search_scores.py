"""Measure how well one `min_score` keeps answers and turns off-topic queries away, in any corpus.

By default it scores the rows that settings are chosen on, and fits the two constants by which
search allows for chance. --test scores the test rows.
"""

import argparse
import itertools
from collections.abc import Iterator
from typing import NamedTuple
from unittest import mock

import numpy as np
import pandas as pd
from common import print_header, print_row
from everyday import read, rows_of

from sklearn_sts import search
from sklearn_sts._index.scoring import Corpus, Scoring

N_QUERIES = 200
# To lose an answer is twice as bad as to let an off-topic query pass.
WORTH = np.array([2, 1, 0])


class Job(NamedTuple):
    """Each query's `answers` are rows of the corpus. An off-topic query has none."""

    name: str
    corpus: list[str]
    queries: list[str]
    answers: list[list[int]]


def routing(name: str, examples: pd.DataFrame, asked: pd.DataFrame) -> Job:
    answers = [np.flatnonzero(examples.label == label).tolist() for label in asked.label]
    return Job(name, examples.text.tolist(), asked.text.tolist(), answers)


def hint3(split: str) -> Iterator[Job]:
    """Only its test rows are ever off topic. To choose on, a quarter of the intents go unknown."""
    for task, rows in read("intent-hint3").groupby("task"):
        examples, asked = rows[rows.split == "train"], rows[rows.split == "test"]
        if split != "test":
            is_asked = examples.label.isin(examples.label.unique()[3::4])
            is_asked.iloc[::3] = True
            examples, asked = examples[~is_asked], examples[is_asked]
        yield routing(f"`intent-hint3`, {task}", examples, asked)


def banking(split: str, off_topic: list[str]) -> Iterator[Job]:
    rows = read("banking77").rename(columns={"intent": "label"}).sample(frac=1, random_state=0)
    train = rows[rows.split == "train"]
    asked, train = (rows[rows.split == "test"] if split == "test" else train[:2000]), train[2000:]
    for n_intents, n_examples in [(8, 1), (77, 1), (77, 7), (77, 70)]:
        examples = train[train.label.isin(train.label.unique()[:n_intents])]
        on_topic = asked[asked.label.isin(examples.label)][:N_QUERIES]
        queries = pd.concat([on_topic, pd.DataFrame({"text": off_topic})])
        yield routing("`banking77`", examples.groupby("label").head(n_examples), queries)


def parts_of(job: Job, off_topic: list[str]) -> Iterator[Job]:
    """Search a few of the texts that answer a query, then some hundreds, then all."""
    rows = list(dict.fromkeys(itertools.chain(*job.answers, range(len(job.corpus)))))
    for size in (20, 300, len(rows)):
        places = {row: place for place, row in enumerate(rows[:size])}
        answers = [[places[row] for row in some if row in places] for some in job.answers]
        kept = np.flatnonzero(list(map(len, answers)))[:N_QUERIES]
        queries = [job.queries[query] for query in kept] + off_topic
        answers = [answers[query] for query in kept] + [[]] * len(off_topic)
        yield Job(job.name, [job.corpus[row] for row in places], queries, answers)


def all_jobs(split: str) -> Iterator[Job]:
    def some(texts: pd.Series) -> list[str]:
        return texts.drop_duplicates().sample(N_QUERIES, random_state=0).tolist()

    sentences = rows_of("wikiqa", split).reset_index(drop=True)
    right = sentences[sentences.label == 1].groupby("question").groups
    wikiqa = Job("`wikiqa`", sentences.sentence.tolist(), list(right), list(right.values()))
    corpus, claims = read("scifact-corpus"), rows_of("scifact-queries", split)
    abstracts = (corpus.title + " " + corpus.text).tolist()
    scifact = Job("SciFact", abstracts, claims["query"].tolist(), claims.relevant.tolist())
    yield from hint3(split)
    yield from banking(split, some(sentences.question))
    yield from parts_of(wikiqa, some(rows_of("medical-questions", split).text1))
    yield from parts_of(scifact, some(sentences.question))
    task, other = (
        read("names")[-2:].itertuples() if split == "test" else read("names")[:2].itertuples()
    )
    matches = [[int(row)] if row >= 0 else [] for row in np.array(task.match, float)]
    yield from parts_of(
        Job("`names`", task.reference, task.names, matches), some(pd.Series(other.reference))
    )


class Outcome(NamedTuple):
    """Each query's best score before chance is allowed for, and what became of the query."""

    name: str
    corpus: Corpus
    scores: np.ndarray
    is_right: np.ndarray
    is_off_topic: np.ndarray

    @classmethod
    def of(cls, job: Job) -> "Outcome":
        with mock.patch.object(Scoring, "levelled", side_effect=lambda scores, _: scores) as spy:
            best = [found[0] for found in search(job.queries, job.corpus, k=1)]
        is_right = [match.row in rows for match, rows in zip(best, job.answers, strict=True)]
        is_off_topic = np.array(list(map(len, job.answers))) == 0
        scores = np.array([match.score for match in best])
        return cls(job.name, spy.call_args.args[1], scores, np.array(is_right), is_off_topic)

    def shares(self, scoring: Scoring) -> tuple[float, float, float]:
        """Return the right answers kept, the off-topic queries turned away, and the accuracy."""
        passes = self.scores >= scoring.chance(self.corpus)
        accuracy = np.where(passes, self.is_right, self.is_off_topic).mean()
        return passes[self.is_right].mean(), 1 - passes[self.is_off_topic].mean(), accuracy


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--test", action="store_true", help="score the test rows")
split = "test" if parser.parse_args().test else "valid"
outcomes = list(map(Outcome.of, all_jobs(split)))

print_header(
    f"Corpus ({split} rows)", "Passages", "Answers kept", "Off topic turned away", "Accuracy"
)
for outcome in outcomes:
    shares = (f"{share:.2f}" for share in outcome.shares(Scoring()))
    print_row(outcome.name, f"{outcome.corpus.n_passages:,}", *shares)
hint3_accuracy = np.mean([it.shares(Scoring())[2] for it in outcomes if "hint3" in it.name])
print(f"\nMean accuracy on intent-hint3: {hint3_accuracy:.3f}")
if split != "test":
    grid = itertools.product(np.arange(0, 0.1, 0.005), np.arange(0, 1, 0.05))
    best = max(
        (Scoring(chance_growth=growth, short_text_growth=short) for growth, short in grid),
        key=lambda scoring: np.sum([it.shares(scoring) for it in outcomes] @ WORTH),
    )
    for name in ("chance_growth", "short_text_growth"):
        print(f"The best {name} is {getattr(best, name):.3f}.")
