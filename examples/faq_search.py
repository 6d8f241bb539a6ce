"""Answer questions from a list of frequently asked ones, and say so when none is close."""

import pandas as pd
from common import ROOT

from sklearn_sts import SimilarityIndex

LEAST_COSINE = 0.4

faq = pd.read_csv(ROOT / "data" / "faq.csv")
index = SimilarityIndex().fit(faq["question"])

asked = [
    "I forgot my password",
    "when will my parcel arrive",
    "Can I get my money back?",
    "Who won the cup?",
]
for question, [match] in zip(asked, index.search(asked, k=1), strict=True):
    answer = faq["answer"].iloc[match.row] if match.score >= LEAST_COSINE else "No answer."
    print(f"{question} -> {answer} ({match.score:.2f})")
