"""From about 200 labelled pairs to a de-duplicator of a chosen precision.

The questions are the Stack Exchange pairs of STS 2016; a gold score of 4 or more is a duplicate.
"""

from sklearn.metrics import make_scorer, precision_score, recall_score
from sklearn.model_selection import TunedThresholdClassifierCV, cross_val_predict

from sklearn_sts import ParaphraseClassifier, datasets, find_duplicates

PRECISION = 0.8


def recall_at_precision(y_true, y_pred):
    """Rank thresholds by recall once they are precise enough, and below that by precision."""
    precision = precision_score(y_true, y_pred, zero_division=0)
    return recall_score(y_true, y_pred) if precision >= PRECISION else precision - 1


pairs, gold = datasets.fetch_sts(2016, "question-question", return_X_y=True)
is_duplicate = gold >= 4
model = TunedThresholdClassifierCV(
    ParaphraseClassifier(), scoring=make_scorer(recall_at_precision), thresholds=20
)

# So few pairs give only a rough threshold, so check it on pairs that the tuning did not see.
predicted = cross_val_predict(model, pairs, is_duplicate, cv=3)
print(f"Wanted a precision of {PRECISION}, from {len(pairs)} pairs.")
print(f"Held-out precision: {precision_score(is_duplicate, predicted):.2f}")
print(f"Held-out recall: {recall_score(is_duplicate, predicted):.2f}")

model.fit(pairs, is_duplicate)
questions = sorted(set(pairs.ravel()))
groups = find_duplicates(questions, reranker=model)
print(f"From a probability of {model.best_threshold_:.2f}, it finds {len(groups)} groups.")
for group in groups[:3]:
    print(f"Keep: {questions[group.representative]}")
    for row, score in zip(group.duplicates, group.scores, strict=True):
        print(f"  drop ({score:.2f}): {questions[row]}")
