"""Grade short answers against a reference, with folds that keep related pairs together.

The data is STS 2015 answers-students. Pairs that share a sentence go to the same fold, so no
graded sentence was seen in training.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import GroupKFold, cross_val_predict

from sklearn_sts import PairCosine, SIFTransformer, SimilarityRegressor, datasets, metrics

pairs, grades = datasets.fetch_sts(2015, "answers-students", return_X_y=True)

sentences, ids = np.unique(pairs.ravel(), return_inverse=True)
links = coo_array((np.ones(len(pairs)), (ids[::2], ids[1::2])), shape=(len(sentences),) * 2)
groups = connected_components(links, directed=False)[1][ids[::2]]

grader = SimilarityRegressor(directional=True, score_range=(0, 5))
for name, model in {"Cosine": PairCosine(SIFTransformer()), "Trained grader": grader}.items():
    predicted = cross_val_predict(model, pairs, grades, groups=groups, cv=GroupKFold(5))
    print(f"{name}: Pearson {metrics.pearson(grades, predicted):.3f}")

references = [
    "Bulb A is still in a closed path with the battery.",
    "There is no gap in A's circuit.",
]
answer = "A is still connected to the battery in a closed loop"
best = grader.fit(pairs, grades).predict([(reference, answer) for reference in references]).max()
print(f"Grade against the nearest of two references: {best:.1f}")
