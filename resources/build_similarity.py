"""Fit the model behind `similarity`: ``python -m resources.build_similarity``.

Run it again whenever the built-in vectors or the default features change.
"""

from sklearn_sts import SimilarityRegressor, datasets, metrics
from sklearn_sts._predictors.similarity import SCALE, save_ready_made

model = SimilarityRegressor(score_range=SCALE).fit(
    *datasets.fetch_stsbenchmark("train", return_X_y=True)
)
save_ready_made(model)
pairs, gold = datasets.fetch_stsbenchmark("dev", return_X_y=True)
print(f"STS Benchmark dev: Pearson {metrics.pearson(gold, model.predict(pairs)):.4f}")
