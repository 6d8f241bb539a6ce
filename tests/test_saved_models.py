"""Files that earlier releases wrote must keep their predictions.

To add the files of a new estimator or format version, run ``python tests/test_saved_models.py``.
Existing files are never rewritten.
"""

import json
import pickle

import joblib
import numpy as np
import pytest
from estimators import NAMES, check_needs, make_case, output
from samples import ROOT, TEXTS, toy_vectors

from sklearn_sts import SIFTransformer, WordVectors
from sklearn_sts._core import estimator, tensor_files
from sklearn_sts._core.persistence import FORMAT_VERSION
from sklearn_sts._vectors import sources

SAVED = ROOT / "tests" / "saved"


@pytest.mark.parametrize(
    "path", sorted(SAVED.glob("*/*.joblib")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_released_file_predicts_as_it_did(path):
    check_needs(path.stem)
    record = json.loads(path.with_suffix(".json").read_text())
    result = output(joblib.load(path), record["input"])
    if path.parent.name == "v1":  # These records hold the first twelve columns.
        result = result[..., :12]
    np.testing.assert_allclose(result, record["output"], atol=1e-4)


def test_every_estimator_has_a_file_in_the_current_format():
    assert {path.stem for path in SAVED.glob(f"v{FORMAT_VERSION}/*.joblib")} == set(NAMES)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_released_vectors_open_whole(version):
    assert WordVectors.load(SAVED / f"v{version}" / "vectors.safetensors") == toy_vectors()


def test_newer_formats_are_refused(monkeypatch, tmp_path):
    with monkeypatch.context() as later:
        later.setattr(estimator, "FORMAT_VERSION", FORMAT_VERSION + 1)
        later.setattr(tensor_files, "FORMAT_VERSION", FORMAT_VERSION + 1)
        model = pickle.dumps(SIFTransformer())
        toy_vectors().save(tmp_path / "vectors")
    with pytest.raises(ValueError, match="Upgrade sklearn_sts"):
        pickle.loads(model)
    with pytest.raises(ValueError, match="Upgrade sklearn_sts"):
        WordVectors.load(tmp_path / "vectors")


def test_model_outlives_its_vector_file_and_the_builtin_table(monkeypatch, tmp_path):
    (tmp_path / "own.txt").write_text("cat 1 0\ndog 0.5 2\nthe 1 1\n")
    models = [SIFTransformer(source).fit(TEXTS) for source in (tmp_path / "own.txt", "builtin")]
    expected, saved = [model.transform(TEXTS) for model in models], pickle.dumps(models)
    (tmp_path / "own.txt").unlink()
    monkeypatch.setattr(sources, "BUILTIN", tmp_path / "gone")
    for model, vectors in zip(pickle.loads(saved), expected, strict=True):
        np.testing.assert_array_equal(model.transform(TEXTS), vectors)


if __name__ == "__main__":
    folder = SAVED / f"v{FORMAT_VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "vectors.safetensors").exists():
        toy_vectors().save(folder / "vectors.safetensors")
    for name in NAMES:
        if not (folder / f"{name}.joblib").exists():
            model, X, y, _ = make_case(name)
            joblib.dump(model.fit(X, y), folder / f"{name}.joblib", compress=9)
            X = X[:3].copy()
            if name not in ("NystroemClassifier", "NystroemRegressor"):
                X.flat[-1] = "Unknown wörds, 5 of them, don't fit the cat"
            record = {
                "input": X.tolist(),
                "output": output(model, X).astype(float).round(6).tolist(),
            }
            (folder / f"{name}.json").write_text(json.dumps(record) + "\n")
