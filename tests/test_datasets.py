import functools
import hashlib
import http.server
import json
import threading

import numpy as np
import pytest
from conftest import need_data
from sklearn.utils import Bunch

from sklearn_sts import datasets
from sklearn_sts.datasets import _download

SICK = b'id\ta\tb\tscore\tlabel\r\n1\t"A cat\tA dog\t2.5\tNEUTRAL\r\n'
ITEMS = "InputStoryid,InputSentence1,InputSentence2,InputSentence3,InputSentence4,"
ITEMS += "RandomFifthSentenceQuiz1,RandomFifthSentenceQuiz2"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file behind SICK's trial set, on a loopback server."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        entry = hashlib.sha256(SICK).hexdigest(), f"http://127.0.0.1:{server.server_port}/file"
        monkeypatch.setattr(_download, "registry", lambda: {"sick/SICK_trial.txt": entry})
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield tmp_path / "file"
        server.shutdown()


def test_download_states_terms_and_happens_once(served, tmp_path, capsys):
    served.write_bytes(SICK)
    assert datasets.fetch_sick("dev", data_home=tmp_path / "home").data.tolist() == [
        ['"A cat', "A dog"]
    ]
    assert "non-commercial" in capsys.readouterr().err
    served.unlink()
    assert datasets.fetch_sick("dev", data_home=tmp_path / "home").target == [2.5]


def test_wrong_download_leaves_nothing(served, tmp_path):
    served.write_bytes(SICK + b"more")
    with pytest.raises(ValueError, match="SHA256"):
        datasets.fetch_sick("dev", data_home=tmp_path / "home")
    assert not list((tmp_path / "home" / "sick").iterdir())
    with pytest.raises(FileNotFoundError):
        datasets.fetch_sick("dev", data_home=tmp_path / "home", download_if_missing=False)


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("sts", {2012: 3108, 2013: 1500, 2014: 3750, 2015: 3000, 2016: 1186, 2017: 250}),
        ("stsbenchmark", {"train": 5749, "dev": 1500, "test": 1379}),
        ("sick", {"train": 4500, "dev": 500, "test": 4927}),
        ("mrpc", {"train": 4076, "test": 1725}),
        ("snli", {"dev": 9842, "test": 9824}),
        ("semeval2017", {"train": 13365, "dev": 1500, "test": 250}),
    ],
)
def test_benchmarks_have_their_published_sizes(name, sizes):
    need_data(name.replace("2017", "2017-split"))
    for split, size in sizes.items():
        X, y = getattr(datasets, f"fetch_{name}")(split, download_if_missing=False, return_X_y=True)
        assert (X.shape, y.shape) == ((size, 2), (size,))


def test_reader_agrees_with_the_loaders_on_real_files():
    for expected, path, options in [
        (
            datasets.fetch_stsbenchmark,
            need_data() / "sts-test.csv",
            {"columns": (5, 6), "target": 4},
        ),
        (datasets.fetch_mrpc, need_data("mrpc") / "msr_paraphrase_test.txt", {}),
        (datasets.fetch_sick, need_data("sick") / "SICK_test_annotated.txt", {}),
        (datasets.fetch_semeval2017, need_data("semeval2017-split") / "en-test.txt", {}),
    ]:
        read = datasets.read_pairs(path, **options)
        np.testing.assert_array_equal(read.data, expected("test").data)
        np.testing.assert_array_equal(read.target, expected("test").target)
    path = need_data("formats") / "score_first_with_blanks.tsv"
    lines = path.read_bytes().splitlines()
    assert np.isnan(datasets.read_pairs(path).target).tolist() == [
        line.startswith(b"\t") for line in lines
    ]


def test_real_stories_lose_no_row():
    folder = need_data("rocstories")
    assert datasets.load_rocstories(folder / "spring2016_first45000.csv").data.shape == (45000, 5)
    assert len(datasets.load_rocstories(folder / "official_format_sample.csv").titles) == 29
    items, answers = datasets.load_story_cloze(
        need_data("storycloze") / "spring2016_val.csv", return_X_y=True
    )
    assert (items.shape, round(1 - answers.mean(), 3)) == ((1871, 6), 0.514)


def test_items_with_and_without_answers(tmp_path):
    path = tmp_path / "items.csv"
    path.write_text(f'{ITEMS}\n007,a,"b, c",d,NA,e ,f\n')
    items = datasets.load_story_cloze(path)
    assert (items.data.tolist(), items.ids[0], items.target) == (
        [["a", "b, c", "d", "NA", "e", "f"]],
        "007",
        None,
    )
    path.write_text(f"{ITEMS},AnswerRightEnding\n1,a,b,c,d,e,f,2\n2,a,b,c,d,e,f,0\n")
    with pytest.raises(ValueError, match="line 3 has the answer '0'"):
        datasets.load_story_cloze(path)


def test_published_layout_orders_rows_by_id_as_strings(tmp_path, rng):
    vectors, texts = rng.normal(size=(3, 6, 4)).astype(np.float32), [list(row * 6) for row in "abc"]
    datasets.save_story_vectors(
        tmp_path, "valid", Bunch(data=texts, ids=["9", "10", "2"], target=[0, 1, 1]), vectors
    )
    assert json.loads((tmp_path / "valid_data.json").read_text())["10"] == {
        "sentences": texts[1],
        "answer": "2",
    }
    opened = datasets.load_story_vectors(tmp_path, "valid")
    assert isinstance(opened.vectors, np.memmap)
    np.testing.assert_array_equal(opened.vectors, vectors[[1, 2, 0]])
    assert (opened.data[:, 0].tolist(), opened.target.tolist()) == (list("bca"), [1, 1, 0])
