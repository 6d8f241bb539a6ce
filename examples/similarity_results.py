"""Measure whether `similarity` knows what says the same. By default it scores validation rows.

A file of cases is tab-separated, with the columns text, same and different.
"""

import argparse
import csv
from pathlib import Path

import everyday
import numpy as np
import pandas as pd
from common import ROOT, print_header, print_row

from sklearn_sts import datasets, metrics, similarity

# No model learns from these lines of the rewordings: see `resources/training_set.py`.
HELD_OUT_EVERY = 12


def read_cases(path: Path, **options: object) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, **options)


def validation_cases() -> dict[str, pd.DataFrame]:
    names = ["text", "same", "third", "fourth", "different", "other"]
    files = sorted((ROOT / "resources" / "rewordings").glob("*.tsv"))
    return {
        "Held-out rewordings": pd.concat(
            read_cases(path, names=names)[::HELD_OUT_EVERY] for path in files
        ),
        "Changed details": read_cases(ROOT / "data" / "changed_details.tsv"),
    }


def results(score: everyday.Scorer, split: str, cases: dict[str, pd.DataFrame]) -> dict[str, str]:
    row = {}
    for name, rows in cases.items():
        same, different = (
            score(everyday.pairs_of(rows.text, rows[key])) for key in ("same", "different")
        )
        row[f"{name} ({len(rows)}): the paraphrase wins; mean scores"] = (
            f"{np.mean(same > different):.2f}; {same.mean():.1f} and {different.mean():.1f}"
        )
    pairs, gold = datasets.fetch_stsbenchmark("test" if split == "test" else "dev", return_X_y=True)
    row["STS Benchmark, Pearson"] = f"{metrics.pearson(gold, score(pairs)):.3f}"
    for job in (
        everyday.sugarcrepe,
        everyday.medical_questions,
        everyday.paws,
        everyday.stsb_translated,
    ):
        row[f"`{job.__name__.replace('_', '-')}`"] = f"{100 * job(score, split):.1f}"
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=Path, help="more files of cases")
    parser.add_argument("--models", nargs="+", default=["builtin", "minilm"])
    parser.add_argument("--test", action="store_true", help="score the test rows; do this last")
    arguments = parser.parse_args()
    cases = validation_cases() | {path.name: read_cases(path) for path in arguments.cases}
    columns = [
        results(
            lambda pairs, model=model: similarity(*zip(*pairs, strict=True), model=model),
            "test" if arguments.test else "valid",
            cases,
        )
        for model in arguments.models
    ]
    print_header("Measure", *(f'`"{model}"`' for model in arguments.models))
    for measure in columns[0]:
        print_row(measure, *(column[measure] for column in columns))


if __name__ == "__main__":
    main()
