"""Route support messages from a few examples of each intent, and measure that on `banking77`.

By default it scores training rows that it holds out; --test scores the test rows. Each figure is
the mean over several draws of the examples.
"""

import argparse

import numpy as np
import pandas as pd
from common import print_header, print_row
from everyday import rows_of
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from sklearn_sts import ContextEncoder, SIFTransformer, search

N_EXAMPLES, N_DRAWS, N_HELD_OUT = (5, 10), 5, 20


def by_nearest(examples: pd.DataFrame, messages: pd.Series) -> np.ndarray:
    return examples.intent.to_numpy()[[best.row for [best] in search(messages, examples.text, k=1)]]


def by_classifier(examples: pd.DataFrame, messages: pd.Series) -> np.ndarray:
    vectors = make_union(ContextEncoder(), SIFTransformer())
    router = make_pipeline(vectors, LogisticRegression(C=100, max_iter=300))
    return router.fit(examples.text, examples.intent).predict(messages)


def with_names(examples: pd.DataFrame, messages: pd.Series) -> np.ndarray:
    """An intent's name, such as "card_arrival", is one more example, and a good one."""
    intents = examples.intent.drop_duplicates()
    names = pd.DataFrame({"text": intents.str.replace("_", " "), "intent": intents})
    return by_classifier(pd.concat([examples, names]), messages)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--test", action="store_true", help="score the test rows")
known, asked = rows_of("banking77", "valid"), rows_of("banking77", "test")
if not parser.parse_args().test:
    asked = known.groupby("intent").sample(N_HELD_OUT, random_state=0)
    known = known.drop(asked.index)

print_header("Accuracy on `banking77`", *(f"{size} examples an intent" for size in N_EXAMPLES))
for name, route in {
    "The nearest example, by `search`": by_nearest,
    "Logistic regression on two encoders": by_classifier,
    "The same, with each intent's name as one more example": with_names,
}.items():
    accuracies = [
        np.mean(
            [
                route(known.groupby("intent").sample(size, random_state=seed), asked.text)
                == asked.intent.to_numpy()
                for seed in range(N_DRAWS)
            ]
        )
        for size in N_EXAMPLES
    ]
    print_row(name, *(f"{100 * accuracy:.1f}" for accuracy in accuracies))
