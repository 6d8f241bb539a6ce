"""The scripts that build the shipped models: what they keep out, cache and record."""

import importlib
import json

import numpy as np
import pytest
from conftest import need, need_data
from samples import ROOT

from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._core.tensor_files import read_tensors


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return importlib.import_module


@pytest.fixture
def scored_texts(script):
    need("nltk")
    return script("resources.evaluation_sets").ScoredTexts


def test_the_filter_fails_where_scored_texts_are_missing(
    script, scored_texts, monkeypatch, tmp_path
):
    with pytest.raises(FileNotFoundError, match=r"no \.tsv file"):
        scored_texts.read(tmp_path)
    everyday = script("examples.everyday")
    monkeypatch.setattr(everyday, "FOLDER", tmp_path)
    everyday.read.cache_clear()
    with pytest.raises(FileNotFoundError, match="amazon-google"):
        scored_texts.read(ROOT / "data")


def test_the_filter_names_every_everyday_set(script, scored_texts):
    present = {path.name.split(".")[0] for path in need_data("everyday").glob("*.jsonl.gz")}
    assert present <= set(script("resources.evaluation_sets").EVERYDAY_SETS)


def test_the_filter_finds_copies_parts_and_near_copies(scored_texts):
    scored = scored_texts(
        ["How do I remove old paint from a door?"],
        ["My card was stolen. Help me now."],
        ["Shut the gate."],
    )
    caught = [
        "So, how do I remove old paint from a door? Thanks.",
        "remove old paint",
        "Can you remove the old paint on my door?",
        "How to remove old paint from a wooden door",
        "I think my card was stolen yesterday",
        "shut the gate!",
    ]
    assert scored.overlapping([*caught, "How do I paint a fence?", "My card is blue."]) == set(
        caught
    )


def test_a_cache_follows_its_inputs(script, monkeypatch, tmp_path):
    cache, asked = script("resources.cache"), []
    monkeypatch.setattr(cache, "CACHE", tmp_path)

    def lengths(texts):
        asked.append(texts)
        return np.array(list(map(len, texts)))

    for model, texts in [("one", ["a", "bb"]), ("one", ["ccc", "a"]), ("two", ["a"])]:
        assert cache.stored_by_row("n", model, texts, lengths).tolist() == list(map(len, texts))
    assert asked == [["a", "bb"], ["ccc"], ["a"]]
    assert [cache.stored("x", key, lambda n=n: n) for n, key in enumerate("aba")] == [0, 1, 0]


@pytest.mark.parametrize("name", ["context", "comparison", "comparison-minilm"])
def test_a_shipped_network_records_what_it_was_built_from(script, name):
    need("nltk")
    digest, metadata = (
        script("resources.cache").digest,
        read_tensors(BUNDLED / f"{name}.safetensors")[1],
    )
    inputs, teachers = json.loads(metadata["inputs"]), json.loads(metadata["teachers"])
    assert {len(revision) for revision in teachers.values()} == {40}
    assert inputs["rewordings"] == digest(script("resources.training_set").read_rewordings())
    if below := {"context": "vectors", "comparison": "context"}.get(name):
        assert inputs[below] == digest(BUNDLED / f"{below}.safetensors")
