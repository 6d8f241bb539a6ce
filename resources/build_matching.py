"""Fit the networks of joins and record grouping: python -m resources.build_matching TEXT CASES

TEXT is the folder of training text, and CASES that of the test cases to keep out. It takes about
three minutes on one core.
"""

import argparse
import math
import warnings
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from resources.evaluation_sets import ScoredTexts
from resources.made_up_records import Maker, Row, Sources
from sklearn_sts._core.tensor_files import write_tensors
from sklearn_sts._records import confidence
from sklearn_sts._records.candidates import KeyIndex
from sklearn_sts._records.cells import CODE
from sklearn_sts._records.records import Records

# For each job: how many tables to make, and their fewest and most things.
TABLES = {
    "join": [(400, 100, 3000), (700, 2, 60), (8, 25_000, 40_000)],
    "group": [(200, 60, 800), (450, 2, 40), (14, 10_001, 20_000)],
}
MOST_LEFT_ROWS, FEWEST_PAIRS, MOST_PAIRS = 300, 200, 15_000
# Hidden units, in each of several networks whose log-odds are averaged.
N_UNITS, N_NETWORKS = 24, 3
LEAST_SPREAD = 1e-4


def as_rows(rows: list[Row]) -> np.ndarray:
    return np.array([["=", *row] for row in rows], object)


def lesson(maker: Maker, job: str, n_things: int) -> tuple:
    """Make a table, and return its candidates and which of them are right."""
    if job == "join":
        left, left_things, right, things = maker.join(n_things, max(MOST_LEFT_ROWS, n_things // 12))
        records = Records(as_rows(right), confidence.sample_of(as_rows(left)), as_rows(left))
    else:
        right, things = maker.group(n_things)
        records = Records(as_rows(right), *[as_rows(right)[:0]] * 2)
    firsts, seconds = np.full((2, len(records.sizes)), -1)
    seconds[records.right[::-1]] = things[::-1]
    firsts[records.left] = left_things if job == "join" else []
    pairs, facts = confidence.compared(records, KeyIndex(records), is_thrifty=False)
    is_right = (firsts if job == "join" else seconds)[pairs.firsts] == seconds[pairs.seconds]
    # Where all but a town or the like is missing, even the right partner is a guess.
    compared = np.array(
        [column.sizes[pairs.firsts] * column.sizes[pairs.seconds] > 0 for column in records.columns]
    )
    tells = np.array([at == 0 or column.kind == CODE for at, column in enumerate(records.columns)])
    is_right &= (compared.sum(axis=0) > 1) | compared[tells].any(axis=0)
    forms = records.forms[np.array(pairs[:2])]
    return confidence.Candidates(pairs, forms, facts, records.keys), is_right


def lessons(maker: Maker, job: str) -> list[tuple]:
    sizes = [
        round(math.exp(maker.uniform(math.log(fewest), math.log(most))))
        for n_tables, fewest, most in TABLES[job]
        for _ in range(n_tables)
    ]
    return [lesson(maker, job, n_things) for n_things in sizes]


def evened(is_right: np.ndarray) -> np.ndarray:
    """Choose a table's pairs so that a large one does not outweigh the small ones."""
    order = np.random.default_rng(0).permutation(len(is_right))[:MOST_PAIRS]
    return np.tile(order, np.clip(FEWEST_PAIRS // max(len(order), 1), 1, 12))


def fitted(name: str, facts: np.ndarray, is_right: np.ndarray) -> dict[str, np.ndarray]:
    """Return the weights of several networks as those of one, with the scaling folded in."""
    # A fact that is constant but for rounding would otherwise be scaled up by millions.
    means, scales = facts.mean(axis=0, dtype=float), facts.std(axis=0, dtype=float)
    scales[scales < LEAST_SPREAD] = 1
    scaled, networks = ((facts - means) / scales).astype(np.float32), []
    for seed in range(N_NETWORKS):
        network = MLPClassifier(
            N_UNITS,
            alpha=0.25,
            batch_size=1024,
            learning_rate_init=2e-3,
            max_iter=10,
            random_state=seed,
        )
        networks.append(network.fit(scaled, is_right))
    first = np.hstack([network.coefs_[0] for network in networks]) / scales[:, None]
    bias = np.hstack([network.intercepts_[0] for network in networks]) - means @ first
    second = np.hstack([network.coefs_[1][:, 0] for network in networks]) / N_NETWORKS
    offset = np.mean([network.intercepts_[1] for network in networks], axis=0)
    layers = enumerate([first, bias, second, offset])
    # Unused weights decay to values so small that processors take far longer over them.
    return {f"{name}.{number}": layer.round(6).astype(np.float32) for number, layer in layers}


def build(by_job: dict[str, list[tuple]], keys: str) -> dict[str, np.ndarray]:
    """Fit the networks for one kind of keys: "name" or "record"."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    by_job = {job: [one for one in some if one[0].keys == keys] for job, some in by_job.items()}
    every = [one for some in by_job.values() for one in some]
    facts, labels = zip(
        *[(found.facts[evened(y)], y[evened(y)]) for found, y in every], strict=True
    )
    weights = fitted(f"{keys}.pair", np.vstack(facts), np.hstack(labels))
    for job, some in by_job.items():
        facts, labels = [], []
        for found, is_right in some:
            scores = confidence.log_odds(f"{keys}.pair", found.facts, weights=weights)
            found = found._replace(pairs=found.pairs._replace(scores=scores))
            rows = evened(is_right)
            rows = rows[found.forms[0, rows] != found.forms[1, rows]]
            facts.append(np.hstack([found.facts, found.in_context(job == "group")])[rows])
            labels.append(is_right[rows])
        weights |= fitted(f"{keys}.{job}", np.vstack(facts), np.hstack(labels))
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("cases", type=Path)
    arguments = parser.parse_args()
    maker = Maker(Sources.read(arguments.text, ScoredTexts.read(arguments.cases).overlapping), 0)
    by_job = {job: lessons(maker, job) for job in TABLES}
    write_tensors(build(by_job, "name") | build(by_job, "record"), confidence.NETWORKS)
