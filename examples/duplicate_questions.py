"""Find repeated questions, and see what the threshold does to precision and recall.

The questions are the Stack Exchange pairs of STS 2016; a gold score of 4 or more is a duplicate.
"""

from common import print_header, print_row

from sklearn_sts import SimilarityIndex, datasets

pairs, gold = datasets.fetch_sts(2016, "question-question", return_X_y=True)
questions = sorted(set(pairs.ravel()))
index = SimilarityIndex().fit(questions)

for group in index.find_duplicates()[:3]:
    print(f"Keep: {questions[group.representative]}")
    for row, score in zip(group.duplicates, group.scores, strict=True):
        print(f"  drop ({score:.2f}): {questions[row]}")

print_header("Threshold", "Labelled pairs grouped", "Precision", "Recall")
for threshold in (0.85, 0.9, 0.95):
    kept_as = {
        questions[row]: questions[group.representative]
        for group in index.find_duplicates(threshold=threshold)
        for row in group.duplicates
    }
    grouped = [kept_as.get(first, first) == kept_as.get(second, second) for first, second in pairs]
    n_right = (gold[grouped] >= 4).sum()
    print_row(
        threshold,
        sum(grouped),
        f"{n_right / max(sum(grouped), 1):.2f}",
        f"{n_right / (gold >= 4).sum():.2f}",
    )
