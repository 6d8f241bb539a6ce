import csv
import io
import itertools
import json
import os
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import click
import joblib
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from conftest import need, run_python
from samples import cloze_items, scored_pairs, stories
from sklearn.dummy import DummyClassifier
from sklearn.metrics import f1_score
from tiny_transformer import tiny_transformer

from sklearn_sts import SIFTransformer, metrics, search, similarity
from sklearn_sts._cli import models, searching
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


@pytest.mark.parametrize("ending", ["tsv", "json", "jsonl", "parquet", "xlsx", "csv.gz"])
def test_every_format_comes_back_the_same(ending):
    need("pyarrow", "xlsxwriter", "python_calamine", "openpyxl")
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


def test_row_of_totals_is_not_scored(folder):
    (folder / "sum.csv").write_text((folder / "pairs.csv").read_text() + ",Total,,170\n")
    assert "line 122 has a label, but a blank text" in run("evaluate", "sum.csv", status=1).stderr
    skipped = run("evaluate", "sum.csv", "--skip-unlabelled")
    assert skipped.stdout == run("evaluate", "pairs.csv").stdout
    assert "the first is line 122" in skipped.stderr
    assert "columns 'text1', 'text2', with scores or labels from 'gold'" in skipped.stderr


def test_any_number_of_classes():
    labels = np.array(["far", "far", "near", "same"])[SCORES.astype(int)]
    FRAME.assign(gold=np.char.upper(labels)).to_csv("three.csv", index=False)
    model = DummyClassifier().fit(PAIRS, labels)
    joblib.dump(model, "model.joblib")
    scored = table(run("score", "three.csv", "-m", "model.joblib"))
    assert list(scored)[-3:] == ["probability_far", "probability_near", "probability_same"]
    np.testing.assert_allclose(scored.iloc[:, -3:], model.predict_proba(PAIRS), atol=1e-4)
    f1 = f1_score(labels, model.predict(PAIRS), average="macro")
    report = run("evaluate", "three.csv", "-m", "model.joblib").stdout
    assert report.endswith(f"f1_macro\t{f1:.4f}\nroc_auc\t0.5000\n")


def test_directional_model_learns_which_side_is_longer():
    pairs = [(a, f"{a} {b}") for a, b in PAIRS[:60]]
    pairs += [pair[::-1] for pair in pairs]
    FRAME.assign(
        text1=[a for a, _ in pairs], text2=[b for _, b in pairs], gold=[4] * 60 + [1] * 60
    ).to_csv("sided.csv", index=False)
    gaps = []
    for options in ([], ["--directional"]):
        run("fit", "sided.csv", "-o", "model.joblib", *options)
        forward, backward = joblib.load("model.joblib").predict([pairs[0], pairs[60]])
        gaps.append(forward - backward)
    assert gaps[0] == pytest.approx(0, abs=1e-3)
    assert gaps[1] > 1


def test_a_grader_takes_the_question_as_a_third_column():
    FRAME.assign(asked=FRAME.text2.where(FRAME.index == 1, "")).to_csv("asked.csv", index=False)
    columns = "asked.csv -c text1 -c text2 -c asked".split()
    run("fit", *columns, "-t", "gold", "-o", "grader.joblib")
    run("score", *columns, "-m", "grader.joblib", "-o", "graded.csv")
    rows = pd.read_csv("asked.csv", keep_default_na=False)[["text1", "text2", "asked"]]
    expected = joblib.load("grader.joblib").predict(rows)
    np.testing.assert_allclose(pd.read_csv("graded.csv").similarity, expected, atol=1e-3)
    assert expected[1] == 0 < SCORES[1]
    run("evaluate", *columns, "-t", "gold", "-m", "grader.joblib")
    assert "the question" in run("score", "pairs.csv", "-m", "grader.joblib", status=1).stderr
    assert "Only a grader" in run("score", *columns, status=1).stderr


def test_queries_file_and_reranker(folder):
    FRAME.assign(gold=3 - SCORES).to_csv("contrary.csv", index=False)
    run("fit", "contrary.csv", "-o", "contrary.joblib")
    queries = ["The cat eats the bread.", "The pilot buys the maps."]
    pd.DataFrame({"asked": queries, "by": "x"}).to_csv("asked.csv", index=False)
    command = "search pairs.csv -c text1 -k 2 --queries asked.csv --query-column asked".split()
    found = []
    for options, model in [
        ([], None),
        (["--reranker", "contrary.joblib"], joblib.load("contrary.joblib")),
    ]:
        result = table(run(*command, *options))
        expected = search(queries, PAIRS[:, 0], 2, reranker=model)
        assert result["query"].tolist() == np.repeat(queries, 2).tolist()
        found.append(result["id"].astype(int).tolist())
        assert found[-1] == [match.row for matches in expected for match in matches]
    assert found[0] != found[1]
    copies = "The cat eats the bread.\nThe cat eats the bread!\n"
    assert "Marked 1" in run("dedupe", stdin=copies).stderr
    assert "Marked 0" in run("dedupe", "--reranker", "contrary.joblib", stdin=copies).stderr


def test_reranker_decides_on_duplicates_unless_strict():
    FRAME.assign(gold=np.where(SCORES >= 2, "yes", "no")).to_csv("lenient.csv", index=False)
    run("fit", "lenient.csv", "-o", "lenient.joblib")
    texts = "The cat eats the bread.\nThe cat eats the apples.\n"
    for options, count in [([], 1), (["--strict"], 0)]:
        result = run("dedupe", "--reranker", "lenient.joblib", *options, stdin=texts)
        assert f"Marked {count}" in result.stderr


def test_reranker_may_be_the_built_in_similarity():
    texts = ["I want to buy a sofa.", "I want to purchase a sofa.", "Stocks fell."]
    lines = "\n".join(texts)
    assert "Marked 0" in run("dedupe", stdin=lines).stderr
    assert "Marked 1" in run("dedupe", "--reranker", "similarity", stdin=lines).stderr
    found = run(
        "search", "-q", "I need a couch.", "-k", "1", "--reranker", "similarity", stdin=lines
    )
    text, query, _, score = found.stdout.split("\t")
    assert float(score) == pytest.approx(similarity(query, text), abs=1e-3)


def test_saved_index_answers_as_its_file_does():
    asked = ["-q", "pilot buys mapps", "-q", "Interest rates rose", "--min-score", "0.3"]
    direct = table(run("search", "pairs.csv", "-c", "text1", *asked))
    assert set(direct["query"]) == {"pilot buys mapps"}
    assert run("search", "pairs.csv", "-c", "text1", "--save", "index.joblib").stdout == ""
    asked += ["--index", "index.joblib"]
    pd.testing.assert_frame_equal(table(run("search", "pairs.csv", "-c", "2", *asked)), direct)
    alone = table(run("search", *asked))
    assert alone["id"].astype(int).tolist() == (direct["id"].astype(int) + 2).tolist()
    assert (
        alone[["text", "score"]].to_numpy().tolist()
        == direct[["text1", "score"]].to_numpy().tolist()
    )
    assert "other texts" in run("search", "pairs.csv", "-c", "3", *asked, status=1).stderr


def test_join_keeps_every_row_and_both_files_cells(folder):
    (folder / "left.csv").write_text("no,firm\n01,Globx Ltd\n02,\n03,Zebra Tours\n04,Globex Ltd\n")
    (folder / "right.csv").write_text("code,firm\n007,Acme Cars\n=1+1,Globex Ltd\n")
    command = ["join", "left.csv", "right.csv", "-c", "firm", "--min-score", "0.3"]
    header, first, *rest = run(*command).stdout.splitlines()
    assert header == "no,firm,code,firm_right,match_score"
    assert first.startswith("01,Globx Ltd,'=1+1,Globex Ltd,0.")
    assert rest == ["02,,,,", "03,Zebra Tours,,,", "04,Globex Ltd,'=1+1,Globex Ltd,1.0"]
    assert "Matched 1 of 4" in run(*command, "--one-to-one").stderr


def test_join_and_dedupe_compare_records(folder):
    rows = ["firm,land,fee", "Acme Tools Ltd,UK,19.99", "Initech,UK,5", "ACME Tools,UK,19.99"]
    (folder / "left.csv").write_text("\n".join(rows))
    (folder / "right.csv").write_text("firm,land\nAcme Tools Ltd,NO\nAcme Tools,UK\nAcme Cars,UK\n")
    command = ["join", "left.csv", "right.csv", "-c", "firm", "--exact", "land"]

    def partners(*options):
        return [line.split(",")[3] for line in run(*command, *options).stdout.splitlines()[1:]]

    assert partners() == ["Acme Tools", "", "Acme Tools"]
    assert partners("-k", "2") == ["Acme Tools", "Acme Cars", "", "Acme Tools", "Acme Cars"]
    assert run("dedupe", "left.csv", "--drop").stdout.splitlines() == rows
    assert run("dedupe", "left.csv", "--drop", "--no-strict").stdout.splitlines() == rows[:3]


@pytest.mark.parametrize(
    ("command", "prefix"),
    [
        ("join latin.csv {}", "right"),
        ("dedupe latin.csv --against {}", "against"),
        ("search latin.csv --queries {}", "query"),
    ],
)
def test_each_file_has_its_own_encoding(folder, command, prefix):
    for name, encoding in [("latin", "cp1252"), ("utf8", "utf-8"), ("mac", "mac-roman")]:
        (folder / f"{name}.csv").write_bytes("name\nCafé Zoë\n".encode(encoding))
    command += " --encoding cp1252"
    expected = run(*command.format("utf8.csv").split()).stdout
    assert expected.count("Café Zoë") == (1 if prefix == "against" else 2)
    assert expected.endswith(",1.0\n")
    assert f"--{prefix}-encoding" in run(*command.format("mac.csv").split(), status=1).stderr
    command += f" --{prefix}-encoding mac-roman"
    assert run(*command.format("mac.csv").split()).stdout == expected


@pytest.mark.parametrize("command", ["join left.csv", "dedupe left.csv --against"])
def test_first_files_names_mark_the_second_files_header(folder, command):
    (folder / "left.csv").write_text("Firma,Ort\nAcme,Bonn\n")
    (folder / "right.csv").write_text("Konto,Firma\nDE12,Globex\nDE34,Acme\n")
    assert (
        "right.csv: used column 'Firma'" in run(*command.split(), "right.csv", "-c", "Firma").stderr
    )


def test_join_keeps_the_types_and_formats_of_the_right_file(folder):
    need("pyarrow", "python_calamine", "openpyxl")
    (folder / "left.txt").write_text("acme\n")
    with need("xlsxwriter").Workbook("right.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["name", "zip"])
        sheet.write_row(1, 0, ["Acme", 123], book.add_format({"num_format": "00000"}))
    assert "Acme\t00123" in run("join", "left.txt", "right.xlsx", "--right-column", "name").stdout
    pd.DataFrame({"name": ["Acme"], "size": [5]}).to_parquet("right.parquet")
    run("join", "left.txt", "right.parquet", "--right-column", "name", "-o", "out.parquet")
    assert pd.read_parquet("out.parquet")["size"].tolist() == [5]
    sizes = pd.Categorical(["high", "low"], ["low", "high"], ordered=True)
    pd.DataFrame({"name": ["Acme", "Globex"], "size": sizes}).to_parquet("right.parquet")
    run("join", "left.txt", "right.parquet", "--right-column", "name", "-o", "out.parquet")
    pd.testing.assert_extension_array_equal(pd.read_parquet("out.parquet")["size"].array, sizes[:1])


@pytest.mark.parametrize(
    ("gold", "kind"), [(SCORES, "TransformerRegressor"), (SCORES > 1, "TransformerClassifier")]
)
def test_fit_fine_tunes_a_transformer(gold, kind):
    FRAME.assign(gold=1 * gold)[:24].to_csv("few.csv", index=False)
    run(
        "fit",
        "few.csv",
        "-o",
        "model.joblib",
        "--fine-tune",
        "--epochs",
        "1",
        "-m",
        tiny_transformer(),
    )
    model = joblib.load("model.joblib")
    assert (type(model).__name__, model.max_epochs) == (kind, 1)
    scored = table(run("score", "few.csv", "-m", "model.joblib"))
    np.testing.assert_allclose(scored.iloc[:, 4], model.predict(PAIRS[:24]), atol=1e-3)


def test_several_columns_make_one_record():
    joined = [f"{a} {b}" for a, b in PAIRS]
    run("embed", "pairs.csv", "-c", "text1", "-c", "text2", "-o", "vectors.npy")
    expected = SIFTransformer(n_components=0).fit_transform(joined)
    np.testing.assert_array_equal(np.load("vectors.npy"), expected)
    found = table(run("search", "pairs.csv", "-c", "2", "-c", "3", "-q", joined[7], "-k", "1"))
    assert found["id"].tolist() == ["0007"]


def test_dedupe_guesses_no_column(folder):
    rows = ["name,text,status", "Lamp,Fine.,Sold", "Desk,Fine.,Sold", "Sold,Fine.,Lamp"]
    rows += ["Oak desk,,Sold", "Oak,desk,Sold", "lamp,Fine.,Sold", "Lamp,Fine.,Kept"]
    (folder / "stock.csv").write_text("\n".join(rows))
    whole = run("dedupe", "stock.csv", "--drop")
    assert whole.stdout.splitlines() == [*rows[:6], rows[7]]
    assert "used columns 'name', 'text', 'status'" in whole.stderr
    assert (
        run("dedupe", "stock.csv", "--drop", "-c", "1", "-c", "2").stdout.splitlines() == rows[:6]
    )
    (folder / "known.csv").write_text("text,id,name\nFine.,1,Desk\n")
    against = ["dedupe", "stock.csv", "--drop", "--against", "known.csv"]
    assert "no column is named 'status'" in run(*against, status=1).stderr
    assert run(*against, "-c", "name", "-c", "text").stdout.splitlines() == rows[:2] + rows[3:]


def test_each_cell_of_a_row_must_be_a_copy():
    rows = ["id,item,kg", "aB3,Butter,1250", "ab3,Butter,1250", 'aB3,Butter,"1,250"']
    rows += ["aB3,butter.,1250"]
    assert run("dedupe", "--drop", stdin="\n".join(rows)).stdout.splitlines() == rows[:4]


def test_sentences_that_change_columns_make_another_row():
    rows = "id,text,note\n1,It is red. It is old.,We paid. It broke.\n"
    rows += "1,It is red. It broke.,We paid. It is old.\n"
    assert run("dedupe", "--drop", stdin=rows).stdout == rows


def test_rows_are_not_compared_by_formulas_that_have_no_value():
    need("python_calamine", "openpyxl")
    pd.DataFrame({"name": "Ann", "city": ["=C1", "=C2"]}).to_excel("f.xlsx", index=False)
    assert "Sheet1!B2 is a formula" in run("dedupe", "f.xlsx", "--drop", status=1).stderr
    assert "Ann\t\tAnn\t\t" in run("join", "f.xlsx", "f.xlsx", "-c", "name").stdout


def test_dedupe_keeps_rows_without_a_text():
    records = '{"id": 1}\n{"id": 2, "text": null}\n' + '{"id": 3, "text": " "}\n' * 2
    assert run("dedupe", "--drop", "-c", "text", stdin=records).stdout == records


def test_score_reads_only_a_little_ahead_of_what_it_writes(monkeypatch):
    FRAME.sample(3000, replace=True, random_state=0).to_csv("long.csv", index=False)
    n_read, seen = itertools.count(), []
    is_empty = reader._is_empty
    monkeypatch.setattr(reader, "_is_empty", lambda row: next(n_read) < 0 or is_empty(row))
    scorer = models.Scorer(
        lambda pairs: (
            seen.append((next(n_read), os.path.getsize(*Path().glob(".*/out.csv"))))
            or [np.zeros(len(pairs))]
        ),
        {"similarity": "double"},
    )
    monkeypatch.setattr(models, "scorer_of", lambda *_: scorer)
    run("score", "long.csv", "-o", "out.csv")
    rows_read, bytes_written = np.array(seen).T
    assert np.diff(rows_read).max() < 60
    assert bytes_written[-1] > 0.9 * os.path.getsize("out.csv")


def test_embed():
    expected = SIFTransformer(n_components=0).fit_transform(PAIRS[:, 1])
    run("embed", "pairs.csv", "-c", "text2", "-o", "vectors.npy")
    np.testing.assert_array_equal(np.load("vectors.npy"), expected)
    np.testing.assert_allclose(
        table(run("embed", "pairs.csv", "-c", "text2")).iloc[:, 4:], expected, atol=1e-6
    )


def test_search_prints_the_passage(folder):
    answer = "The lighthouse keeper rowed ashore for paraffin. " * 5
    text = "Stocks fell again. " * 160 + f"\n\n{answer}\n\n" + "It rained. " * 30
    pd.DataFrame({"text": ["A cat sleeps.", text]}).to_csv("books.csv", index=False)
    run("search", "books.csv", "-q", "lighthouse", "-k", "1", "--passage", "-o", "found.csv")
    [found] = pd.read_csv("found.csv").itertuples()
    assert found.passage == text[found.start : found.end] == answer.strip()


def test_search_and_dedupe_plain_lines(folder):
    lines = "Stocks fell, sharply.\nA cat, asleep.\n\na cat,  asleep.\n"
    assert run("search", "-q", "shares dropped", "-k", "1", stdin=lines).stdout.startswith(
        "Stocks fell, sharply.\tshares dropped\t1\t"
    )
    assert run("dedupe", stdin=lines).stdout.splitlines()[3] == "a cat,  asleep.\t2\t1.0"
    assert (
        run("dedupe", "--drop", stdin=lines).stdout == "Stocks fell, sharply.\nA cat, asleep.\n\n"
    )
    (folder / "known.txt").write_text("A cat, asleep.\n")
    assert (
        run("dedupe", "--drop", "--against", "known.txt", stdin=lines).stdout
        == "Stocks fell, sharply.\n\n"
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
    Path("latin.csv").write_bytes(f"{','.join(STORY_COLUMNS)}\né,b,c,d,e\n".encode("cp1252"))
    command = "cloze items.csv --encoding cp1252 --stories latin.csv".split()
    assert "--stories-encoding" in run(*command, status=1).stderr
    run(*command, "--stories-encoding", "cp1252")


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
        ("fit pairs.csv -o pairs.csv", "also an input"),
        ("dedupe pairs.csv --drop -o ./pairs.csv", "also an input"),
        ("dedupe other.csv --against pairs.csv -o pairs.csv", "also an input"),
        ("score pairs.csv -m model.joblib -o model.joblib", "also an input"),
        ("join other.csv pairs.csv -o pairs.csv", "also an input"),
        ("search --index model.joblib -q a -o model.joblib", "also an input"),
        ("search pairs.csv --save other.csv", "names a table"),
        ("fit pairs.csv -o other.csv", "names a table"),
        ("cloze pairs.csv -o out --save out", "names a table"),
        ("score pairs.csv -o locked.csv", "write-protected"),
        ("score pairs.csv -o book.xlsx", "several sheets"),
    ],
)
def test_nothing_precious_is_overwritten(folder, arguments, message):
    need("python_calamine")
    with need("xlsxwriter").Workbook("book.xlsx") as book:
        book.add_worksheet()
        book.add_worksheet()
    for name in ("other.csv", "locked.csv", "model.joblib"):
        (folder / name).write_text("old")
    (folder / "locked.csv").chmod(0o444)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert message in run(*arguments.split(), status=1).stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score gone.csv", "gone.csv: No such file"),
        ("score pairs.csv -c text1 -c nope", "no column is named 'nope'"),
        ("score pairs.csv -m pairs.csv", "as a joblib model"),
        ("score pairs.csv -m gone.joblib", "No such file"),
        ("score pairs.csv --encoding nope", "unknown encoding"),
        ("embed pairs.csv", "--column"),
        ("search pairs.csv -c 2 --queries pairs.csv", "--query-column"),
        ("join pairs.csv pairs.csv -c 2 --right-column nope", "no column is named 'nope'"),
        ("join pairs.csv pairs.csv -c 2 --min-score 80", "min_score"),
        ("fit pairs.csv -o model.joblib --epochs 2", "only with --fine-tune"),
        ("dedupe pairs.csv -c 2 --threshold 4", "a cosine"),
    ],
)
def test_errors_take_one_line(arguments, message):
    *notes, line = run(*arguments.split(), status=1).stderr.splitlines()
    assert line.startswith("Error: ")
    assert message in line
    assert all(": used column" in note for note in notes)


@pytest.mark.parametrize(
    ("error", "message"),
    [(EOFError("Ran out of input"), "EOFError: Ran out of input"), (KeyError(3), "KeyError: 3")],
)
def test_unforeseen_errors_keep_their_cause(monkeypatch, error, message):
    def fail(*_):
        raise ValueError("The model did not load.") from error

    monkeypatch.setattr(models, "scorer_of", fail)
    assert f"did not load. Cause: {message}" in run("score", "pairs.csv", status=1).stderr
    monkeypatch.setattr(models, "scorer_of", mock.Mock(side_effect=error))
    assert run("score", "pairs.csv", status=1).stderr.startswith(f"Error: {message} (in ")


def test_windows_leaves_arguments_as_typed(monkeypatch):
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**{**vars(os), "name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["sklearn-sts", "search", "pairs.csv", "-q", "~", "-q", "*"])
    monkeypatch.setattr(searching, "search", job := mock.Mock())
    main(standalone_mode=False)
    assert job.call_args.kwargs["query"] == ("~", "*")


def test_help_imports_no_library():
    code = """
        import sys
        from sklearn_sts._cli.commands import main
        main(["score", "--help"], standalone_mode=False)
        print("numpy" in sys.modules)
    """
    assert run_python(code).endswith("False\n")
