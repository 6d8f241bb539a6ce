"""Answer questions from a list of frequently asked ones, and say so when none is close."""

import pandas as pd
from common import ROOT

from sklearn_sts import SimilarityIndex

MIN_SCORE = 0.15

faq = pd.read_csv(ROOT / "data" / "faq.csv")
index = SimilarityIndex().fit(faq["question"])

asked = [
    "I forgot my password",
    "when will my parcel arrive",
    "Can I get my money back?",
    "Who won the cup?",
]
for question, matches in zip(asked, index.search(asked, k=1, min_score=MIN_SCORE), strict=True):
    answers = [f"{faq['answer'].iloc[row]} ({score:.2f})" for row, score in matches]
    print(question, "->", answers[0] if answers else "No answer.")
