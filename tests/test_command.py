import csv
import io
import json
import zipfile

import joblib
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from conftest import need, run_python
from samples import cloze_items, scored_pairs, stories

from sklearn_sts import SIFTransformer, metrics, similarity
from sklearn_sts._cli.commands import main
from sklearn_sts._user_files import reader
from sklearn_sts._user_files.stories import ITEM_COLUMNS, STORY_COLUMNS

PAIRS, SCORES = scored_pairs(120)
FRAME = pd.DataFrame(
    {
        "id": [f"{row:04}" for row in range(120)],
        "text1": PAIRS[:, 0],
        "text2": PAIRS[:, 1],
        "gold": SCORES,
    }
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(reader, "_ROWS_PER_BLOCK", 50)
    FRAME.to_csv("pairs.csv", index=False)
    return tmp_path


def run(*arguments, stdin=None, status=0):
    result = CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def table(result):
    return pd.read_csv(io.StringIO(result.stdout), dtype={"id": str})


def test_score_keeps_every_column_and_row(folder):
    result = table(run("score", "pairs.csv"))
    pd.testing.assert_frame_equal(result.iloc[:, :4], FRAME, check_dtype=False)
    np.testing.assert_allclose(result["similarity"], similarity(*PAIRS.T), atol=1e-4)
    piped = run("score", "-c", "2", "-c", "TEXT2", stdin=(folder / "pairs.csv").read_bytes())
    pd.testing.assert_frame_equal(table(piped), result)


@pytest.mark.parametrize("ending", ["tsv", "jsonl", "parquet", "xlsx", "csv.gz"])
def test_every_format_comes_back_the_same(ending):
    need("pyarrow", "xlsxwriter", "python_calamine")
    run("score", "pairs.csv", "-o", f"scored.{ending}")
    run("score", f"scored.{ending}", "-o", f"twice.{ending}")
    run("score", f"twice.{ending}", "--vectors", "builtin", "-o", "back.csv")
    back = pd.read_csv("back.csv", dtype={"id": str})
    assert list(back) == [*FRAME, "similarity", "similarity_2", "cosine"]
    pd.testing.assert_frame_equal(back.iloc[:, :4], FRAME, check_dtype=False)


def test_fit_then_evaluate_scores():
    run("fit", "pairs.csv", "-o", "model.joblib")
    predicted = joblib.load("model.joblib").predict(PAIRS)
    np.testing.assert_allclose(
        table(run("score", "pairs.csv", "-m", "model.joblib"))["similarity"], predicted, atol=1e-4
    )
    assert (
        f"pearson\t{metrics.pearson(SCORES, predicted):.4f}"
        in run("evaluate", "pairs.csv", "-m", "model.joblib").stdout
    )


@pytest.mark.parametrize("labels", [("no", "yes"), (0, 1)])
def test_fit_then_evaluate_labels(labels):
    expected = np.array(labels)[(SCORES > 1).astype(int)]
    FRAME.assign(gold=expected).to_csv("labelled.csv", index=False)
    run("fit", "labelled.csv", "-o", "model.joblib")
    assert (
        table(run("score", "labelled.csv", "-m", "model.joblib"))["prediction"].tolist()
        == expected.tolist()
    )
    assert "accuracy\t1.0000" in run("evaluate", "labelled.csv", "-m", "model.joblib").stdout


def test_unlabelled_rows_are_never_dropped_silently():
    FRAME.assign(gold=[None, *SCORES[1:]]).to_csv("gaps.csv", index=False)
    assert "line 2 has no score" in run("evaluate", "gaps.csv", status=1).stderr
    assert "pairs\t119" in run("evaluate", "gaps.csv", "--skip-unlabelled").stdout


def test_embed():
    expected = SIFTransformer(n_components=0).fit_transform(PAIRS[:, 1])
    run("embed", "pairs.csv", "-c", "text2", "-o", "vectors.npy")
    np.testing.assert_array_equal(np.load("vectors.npy"), expected)
    np.testing.assert_allclose(
        table(run("embed", "pairs.csv", "-c", "text2")).iloc[:, 4:], expected, atol=1e-6
    )


def test_search_and_dedupe_plain_lines(folder):
    lines = "Stocks fell, sharply.\nA cat, asleep.\n\na cat,  asleep.\n"
    assert run("search", "-q", "shares dropped", "-k", "1", stdin=lines).stdout.startswith(
        "Stocks fell, sharply.\tshares dropped\t1\t"
    )
    assert run("dedupe", stdin=lines).stdout.splitlines()[2] == "a cat,  asleep.\t2\t1.0"
    assert run("dedupe", "--drop", stdin=lines).stdout == "Stocks fell, sharply.\nA cat, asleep.\n"
    (folder / "known.txt").write_text("A cat, asleep.\n")
    assert (
        run("dedupe", "--drop", "--against", "known.txt", stdin=lines).stdout
        == "Stocks fell, sharply.\n"
    )


def test_cloze_trains_saves_and_reloads():
    need("torch", "skorch")
    items, answers = cloze_items(40)
    pd.DataFrame(items, columns=ITEM_COLUMNS).assign(AnswerRightEnding=answers + 1).to_csv(
        "items.csv", index=False
    )
    pd.DataFrame(stories(300), columns=STORY_COLUMNS).to_csv("stories.csv", index=False)
    trained = table(run("cloze", "items.csv", "--stories", "stories.csv", "--save", "model.joblib"))
    assert np.mean(trained["chosen_ending"] == answers + 1) > 0.85
    pd.testing.assert_frame_equal(table(run("cloze", "items.csv", "-m", "model.joblib")), trained)
    assert "Accuracy" in run("cloze", "items.csv").stderr


def test_text_never_becomes_a_formula(folder):
    need("xlsxwriter")
    (folder / "risky.jsonl").write_text(
        json.dumps({"text1": "=1+1", "text2": " @SUM(A1)", "=note": "-3.5", "more": "a\r=2"})
    )
    run("score", "risky.jsonl", "-o", "out.csv")
    with open("out.csv", newline="") as file:
        header, row = csv.reader(file)
    assert (header[2], row[:4]) == ("'=note", ["'=1+1", "' @SUM(A1)", "-3.5", "a\r=2"])
    run("score", "risky.jsonl", "-o", "out.xlsx")
    assert b"<f>" not in zipfile.ZipFile("out.xlsx").read("xl/worksheets/sheet1.xml")


def test_late_fault_leaves_the_old_output(folder):
    (folder / "bad.csv").write_text((folder / "pairs.csv").read_text() + "1,too,many,cells,here\n")
    (folder / "out.csv").write_text("old")
    assert "line 122" in run("score", "bad.csv", "-o", "out.csv", status=1).stderr
    assert (folder / "out.csv").read_text() == "old"
    assert len(list(folder.iterdir())) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score gone.csv", "gone.csv: No such file"),
        ("score pairs.csv -c text1 -c nope", "no column is named 'nope'"),
        ("score pairs.csv -m pairs.csv", "as a joblib model"),
        ("score pairs.csv -m gone.joblib", "No such file"),
        ("score pairs.csv --encoding nope", "unknown encoding"),
        ("dedupe pairs.csv", "--column"),
        ("dedupe pairs.csv -c 2 --threshold 4", "a cosine"),
    ],
)
def test_errors_take_one_line(arguments, message):
    [line] = run(*arguments.split(), status=1).stderr.splitlines()
    assert message in line


def test_help_imports_no_library():
    code = """
        import sys
        from sklearn_sts._cli.commands import main
        main(["score", "--help"], standalone_mode=False)
        print("numpy" in sys.modules)
    """
    assert run_python(code).endswith("False\n")
