"""Learn which pairs of records are the same thing, with features for each column.

It fits on the training rows, and scores the validation rows or, with --test, the test rows.
"""

import argparse

import numpy as np
import pandas as pd
from everyday import read
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer

from sklearn_sts import PairCosine, SIFTransformer, SpellingOverlap

# The columns of text, and the column of numbers.
COLUMNS = {
    "amazon-google": (["title", "manufacturer"], "price"),
    "dblp-acm": (["title", "authors", "venue"], "year"),
}


def side_by_side(rows: pd.DataFrame, texts: list[str]) -> pd.DataFrame:
    """Make a frame with columns such as `left_title` and `right_title`."""
    sides = {side: pd.DataFrame(rows[side].tolist()) for side in ("left", "right")}
    # One source may put in the title what the other has in its own column.
    return pd.concat(
        [
            frame.assign(all=frame[texts].agg(" ".join, axis=1)).add_prefix(f"{side}_")
            for side, frame in sides.items()
        ],
        axis=1,
    )


def number_features(pairs: pd.DataFrame) -> np.ndarray:
    """Compare two numbers. A missing one gives NaN, which boosting takes as it is."""
    left, right = pairs.apply(pd.to_numeric, errors="coerce").to_numpy().T
    return np.column_stack([left - right, np.log1p(left) - np.log1p(right)])


def record_matcher(texts: list[str], number: str):
    def both(column: str) -> list[str]:
        return [f"left_{column}", f"right_{column}"]

    text_features = make_union(
        SpellingOverlap(directional=True),
        PairCosine(TfidfVectorizer(token_pattern=r"\S+")),
        PairCosine(SIFTransformer()),
    )
    features = ColumnTransformer(
        [(column, text_features, both(column)) for column in [*texts, "all"]]
        + [(number, FunctionTransformer(number_features), both(number))]
    )
    boosting = HistGradientBoostingClassifier(learning_rate=0.05, max_features=0.3, random_state=0)
    return make_pipeline(features, TunedThresholdClassifierCV(boosting, scoring="f1"))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--test", action="store_true", help="score the test rows")
split = "test" if parser.parse_args().test else "valid"
for name, (texts, number) in COLUMNS.items():
    train, scored = (read(name).query("split == @part") for part in ("train", split))
    model = record_matcher(texts, number).fit(side_by_side(train, texts), train.label)
    f1 = f1_score(scored.label, model.predict(side_by_side(scored, texts)))
    print(f"{name}, {split} rows: F1 {f1:.3f}")
