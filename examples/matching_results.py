"""Measure joins and record grouping on whole tables, with no arguments but the columns.

By default it scores the first twelve `names` tasks, on which settings are chosen. --test scores
all of them, and the other tables. benchmarks/people.py has the figures for large tables.
"""

import argparse

import numpy as np
import pandas as pd
from common import print_header, print_row
from everyday import read
from sklearn.metrics.cluster import pair_confusion_matrix

from sklearn_sts import find_duplicates, fuzzy_join

N_TASKS_TO_CHOOSE_ON = 12


def measures(n_right: int, n_given: int, n_true: int) -> list[float]:
    return [n_right / max(n_given, 1), n_right / n_true, 2 * n_right / (n_given + n_true)]


def join(
    left: pd.DataFrame, right: pd.DataFrame, partners: list[list[int]], **options: float
) -> list[float]:
    """Join on all columns. If most rows have partners, every third row first loses its own."""
    if np.mean(list(map(bool, partners))) > 2 / 3:
        right = right.drop(index=list({row for some in partners[::3] for row in some}))
    found = fuzzy_join(left, right.rename_axis("row"), left.columns, **options)["row"].fillna(-1)
    n_right = sum(row in some for row, some in zip(found, partners, strict=True))
    n_true = sum(any(row in right.index for row in some) for some in partners)
    return measures(n_right, (found >= 0).sum(), n_true)


def names(tasks: pd.DataFrame, **options: float) -> np.ndarray:
    sides = [
        [pd.DataFrame({"name": side}) for side in both]
        for both in zip(tasks.names, tasks.reference, strict=True)
    ]
    return np.array(
        [
            join(*both, [[] if row is None else [row] for row in rows], **options)
            for both, rows in zip(sides, tasks.match, strict=True)
        ]
    )


def fields(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(rows.fields.tolist(), rows.id)


def linked(name: str) -> list[float]:
    left, right = (read(name).query(f"table == '{side}'") for side in ("left", "right"))
    return join(fields(left), fields(right), left.matches.tolist())


def grouped(name: str) -> list[float]:
    """Score the pairs of rows that share a group."""
    rows = read(name)
    groups = np.arange(len(rows))
    for first, others, _ in find_duplicates(fields(rows), strict=False):
        groups[others] = first
    (_, n_wrong), (n_missed, n_right) = pair_confusion_matrix(rows.entity, groups)
    return measures(n_right, n_right + n_wrong, n_right + n_missed)


def show(job: str, values: list[float]) -> None:
    print_row(job, *(f"{value:.3f}" for value in values))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", action="store_true", help="score the test tables too")
    is_test = parser.parse_args().test
    tasks = read("names")[: None if is_test else N_TASKS_TO_CHOOSE_ON]
    by_task = names(tasks)
    print_header("Job", "Precision", "Recall", "F1")
    show(f"`names`, mean of {len(tasks)} tasks", by_task.mean(axis=0))
    for min_score in (0, 0.3, 0.8):
        show(f"The same, `min_score={min_score}`", names(tasks, min_score=min_score).mean(axis=0))
    if is_test:
        show("`names`, the tasks not chosen on", by_task[N_TASKS_TO_CHOOSE_ON:].mean(axis=0))
        for name in ("amazon-google", "dblp-acm", "fodors-zagats", "febrl4"):
            show(f"`link-{name}`", linked(f"link-{name}"))
        show("`dedupe-chicago-sites`", grouped("dedupe-chicago-sites"))
