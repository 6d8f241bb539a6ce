"""Fit the model behind `similarity`: ``python -m resources.build_similarity TRAINING_FOLDER``.

Run it again whenever the built-in vectors, either network or the default features change.
"""

from resources.model_writer import write_model
from resources.similarity_pairs import similarity_pairs
from resources.training_set import training_set_from_arguments
from sklearn_sts import SimilarityRegressor, datasets, metrics
from sklearn_sts._predictors.similarity import MODEL_FILE, SCALE


def main() -> None:
    model = SimilarityRegressor(score_range=SCALE)
    model.fit(*similarity_pairs(training_set_from_arguments(__doc__)))
    write_model(model, MODEL_FILE)
    pairs, gold = datasets.fetch_stsbenchmark("dev", return_X_y=True)
    print(f"STS Benchmark dev: Pearson {metrics.pearson(gold, model.predict(pairs)):.4f}")


if __name__ == "__main__":
    main()
