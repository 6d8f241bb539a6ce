"""Users' cells come back as they were, and files appear whole or not at all."""

import csv
import datetime
import errno
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from conftest import need, run_python
from hypothesis import given
from hypothesis import strategies as st

from sklearn_sts._core import progress
from sklearn_sts._core.paths import atomic_path
from sklearn_sts._user_files.formulas import could_run
from sklearn_sts._user_files.reader import open_frame
from sklearn_sts._user_files.writer import FrameWriter, cells_to_add

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def copy(source, target, added=None):
    """Write a table back with a column of sevens, or with none, and return the notes."""
    added = {"n": "int64"} if added is None else added
    with open_frame(source) as table:
        rows = [(row, [7] * len(added)) for row in table.rows()]
        return " ".join(FrameWriter(table, added, raw=False).write(str(target), [rows]))


def saved(path, content):
    path.write_bytes(content.encode())
    return path


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("f.csv", [" id,text,text,", '007,"  a",+1 (555) 010-0199,-5%', '8,  b,"@ann","x\ny"']),
        ("f.csv", ["id;text", "1; - a point, or two", '2;5" long']),
        ("f.tsv", ["id\ttext", '1\t"Stop" he said', '2\t"All quoted"', '3\t2" pipe']),
        ("f.tsv", ["id\ttext", '1\t"Two\nlines"', '2\t"Said ""so"""', '3\t2" pipe']),
    ],
)
def test_delimited_lines_come_back_byte_for_byte(tmp_path, name, lines):
    source = saved(tmp_path / name, "".join(f"{line}\n" for line in lines))
    target, mark = tmp_path / f"out-{name}", lines[0].strip()[2]
    assert copy(source, target, {}) == ""
    assert target.read_bytes() == source.read_bytes()
    copy(source, target)
    assert target.read_text() == "".join(
        f"{line}{mark}{7 if row else 'n'}\n" for row, line in enumerate(lines)
    )


@given(st.lists(st.text('a ,;"\n\r\té', max_size=5), min_size=1, max_size=4))
def test_csv_reads_back_whatever_is_written(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("round")
    copy(saved(folder / "f.json", json.dumps([{"text": t} for t in texts])), folder / "f.csv")
    copy(folder / "f.csv", folder / "again.csv")
    with (folder / "again.csv").open(newline="", encoding="utf-8") as file:
        assert list(csv.reader(file))[1:] == [[text, "7", "7"] for text in texts]


def test_json_records_keep_their_keys_and_digits(tmp_path):
    records = ['{"text": "a", "price": 1.10}', '{"tags": [1e3], "text": "b"}', "{}"]
    expected = [f'{record[:-1]}, "n": 7}}' for record in records[:2]] + ['{"n": 7}']
    copy(saved(tmp_path / "f.jsonl", "\n".join(records)), tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text().splitlines() == expected
    array = "[\n" + ",\n".join(records).replace(", ", ",\n    ") + "\n]"
    copy(saved(tmp_path / "f.json", array), tmp_path / "out.json")
    assert (tmp_path / "out.json").read_text() == "[\n  " + ",\n  ".join(expected) + "\n]\n"


@pytest.mark.parametrize(
    ("name", "content", "header", "cells"),
    [
        ("f.csv", "comment\nYes, thanks.\nNo, never, ever.\n", ["comment"], ["Yes, thanks."]),
        ("f.txt", "id\ttext\n1\tA cat, asleep.\n", ["id", "text"], ["1", "A cat, asleep."]),
        ("f.txt", "Hello, world\nIt costs 1,000\nNo\nYes\n", None, ["Hello, world"]),
        ("f.tsv", "Yes, thanks.\nNo, never.\n", None, ["Yes, thanks."]),
        ("f.csv", ",text\n0,A cat\n1,A dog\n", ["", "text"], ["0", "A cat"]),
    ],
)
def test_tables_of_one_text(tmp_path, name, content, header, cells):
    with open_frame(saved(tmp_path / name, content)) as table:
        assert (table.header, table.rows()[0].cells) == (header, cells)


@pytest.mark.parametrize(
    "content",
    [
        "name,city,state\nAnn Lee,Salem,OR\nBo Wu,Austin,TX",
        "Name,City,State\nAnn Lee,Salem,OR",
        "first_name,last_name\nann,lee\nbo,wu",
        "First Name,Last Name\nAnn,Lee",
        "title,author\nEmma,Jane Austen",
        "name,iban\nAcme,DE89370400440532013000",
        "name,IBAN\nAcme,DE89370400440532013000",
        "Term,Definition\nCat,A small animal",
        "Company name,Zip code\nAcme,SW1A 1AA",
        "drug_name,dosageForm\nMethadone,tablet",
        "Address1,Address2\nElm Street,Flat B",
    ],
)
def test_everyday_headers_are_found(tmp_path, content):
    with open_frame(saved(tmp_path / "f.csv", content)) as table:
        assert ",".join(table.header) == content.splitlines()[0]


@pytest.mark.parametrize(
    "content",
    [
        "New York City,Washington State\nSalem,Oregon",
        "hello,hi\nGood morning,Good day",
        "city,village\ncar,bus",
        "ann_lee,thanks\nbo_wu,Very good",
    ],
)
def test_rows_of_plain_words_are_not_taken_for_headers(tmp_path, content):
    with pytest.raises(ValueError, match="may be a header"):
        copy(saved(tmp_path / "f.csv", content), tmp_path / "out.csv")


def test_only_what_could_run_is_escaped_and_counted(tmp_path):
    harmless = ["+49 30 901820", "+1-555-010-0199", "-12%", "@ann", "-", "-$3", "- a note (short)"]
    active = ["=B2", " =1", '"=1"', "@SUM(B2)", "+LOG10 (2)", "-2+3", "+B2", "-x|'y'!z", "+S!B2"]
    assert [cell for cell in harmless + active if could_run(cell)] == active
    source = saved(tmp_path / "f.csv", "id,text\n1,-5%\n2,=B2\n3,@SUM(B2)\n")
    notes = copy(source, tmp_path / "out.csv", {})
    assert (tmp_path / "out.csv").read_text() == "id,text\n1,-5%\n2,'=B2\n3,'@SUM(B2)\n"
    assert notes.startswith("2 cell(s)")
    assert notes.endswith("line 3.")


def test_workbook_cells_keep_their_types_and_formats(tmp_path):
    openpyxl = need("python_calamine", "xlsxwriter", "openpyxl")
    cells = [
        ("A cat.", "General"),
        (42, "0000"),
        (0.255, "0%"),
        (1.5e22, "General"),
        ("#DIV/0!", "General"),
        (datetime.datetime(2021, 5, 6), "dd/mm/yyyy"),
        (datetime.time(8, 15), "hh:mm"),
        (datetime.timedelta(hours=26), "[h]:mm"),
        (True, "General"),
    ]
    book = openpyxl.Workbook()
    book.active.title = "Stock"
    book.active.append([*"abcdefghij"])
    book.active.append([*(value for value, _ in cells), "=1+2"])
    for cell, (_, code) in zip(book.active[2], cells, strict=False):
        cell.number_format = code
    book.save(tmp_path / "f.xlsx")
    assert "1 formula(s)" in copy(tmp_path / "f.xlsx", tmp_path / "out.xlsx")
    back = openpyxl.load_workbook(tmp_path / "out.xlsx", data_only=True)["Stock"][2]
    assert [(cell.value, cell.number_format) for cell in back[: len(cells)]] == cells
    copy(tmp_path / "f.xlsx", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == (
        "A cat.,0042,25.5%,1.5e+22,#DIV/0!,2021-05-06,08:15:00,26:00:00,True,,7"
    )


def test_workbook_with_unreadable_styles_keeps_its_values(tmp_path, monkeypatch):
    openpyxl = need("python_calamine", "xlsxwriter", "openpyxl")
    copy(saved(tmp_path / "f.csv", "text\nA cat.\n"), tmp_path / "f.xlsx")
    monkeypatch.setattr(openpyxl, "load_workbook", mock.Mock(side_effect=TypeError("bad fill")))
    assert "bad fill" in copy(tmp_path / "f.xlsx", tmp_path / "out.csv", {})
    assert (tmp_path / "out.csv").read_text() == "text,n\nA cat.,7\n"
    with open_frame(tmp_path / "f.xlsx") as second:
        rows = second.rows()
    with pytest.raises(ValueError, match=r"f\.xlsx: .*bad fill"):
        cells_to_add(second, rows, "out.csv")


def test_parquet_keeps_its_types(tmp_path):
    need("pyarrow")
    frame = pd.DataFrame({"text": ["a", None], "kind": pd.Categorical(["x", "y"])}, index=[4, 9])
    frame = frame.assign(
        count=pd.array([1, None], "Int8"), day=pd.Timestamp("2021-05-06", tz="UTC").as_unit("us")
    )
    frame.to_parquet(tmp_path / "f.parquet")
    copy(tmp_path / "f.parquet", tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), frame.assign(n=7))


def arrow_table():
    """Rows for several batches, with types that Python's own values would change."""
    arrow, counts = need("pyarrow"), np.arange(2500)
    sizes = arrow.array(["low", "unused", "high"])
    exact = 10**14 + 123_456_789 + counts
    columns = {
        "text": arrow.array(counts.astype(str), arrow.large_string()),
        "size": arrow.DictionaryArray.from_arrays(2 - counts % 2 * 2, sizes, ordered=True),
        "moment": arrow.array(exact, arrow.timestamp("ns", "Europe/Oslo")),
        "time": arrow.array(exact % 10**10, arrow.time64("ns")),
        "span": arrow.array(exact, arrow.duration("ns")),
        "times": arrow.array((exact[:, None] % 10**10).tolist(), arrow.list_(arrow.time64("ns"))),
        "ratio": arrow.array(np.where(counts % 2, 1.1, np.nan), arrow.float32()),
        "view": arrow.array(counts.astype(str).tolist(), arrow.string_view()),
    }
    table = arrow.table(columns)
    return table.cast(table.schema.set(0, table.field(0).with_nullable(False)))


def assert_same_columns(found, expected):
    assert found.schema == expected.schema
    assert found.drop_columns(["size", "ratio"]) == expected.drop_columns(["size", "ratio"])
    for name in ("size", "ratio"):
        assert found[name].cast("string") == expected[name].cast("string")
    for chunk in found["size"].chunks:
        assert chunk.dictionary.to_pylist() == ["low", "unused", "high"]


@pytest.mark.parametrize("chosen", [slice(None), slice(None, None, -7)])
def test_arrow_columns_pass_through_as_own_and_as_added_cells(tmp_path, chosen):
    files, source, target = (
        need("pyarrow.parquet"),
        tmp_path / "f.parquet",
        str(tmp_path / "o.parquet"),
    )
    files.write_table(arrow_table(), source, row_group_size=2000)
    whole = files.read_table(source)
    expected = need("pyarrow").concat_tables(whole[at : at + 1] for at in range(2500)[chosen])
    with open_frame(source) as table:
        rows = table.rows()[chosen]
    FrameWriter(table, {}, raw=False).write(target, [[], [(row, ()) for row in rows]])
    assert_same_columns(files.read_table(target), expected)
    added = dict(zip(expected.schema.names, expected.schema.types, strict=True))
    cells = [[None] * len(added), *cells_to_add(table, rows, target)]
    with open_frame(saved(tmp_path / "left.csv", "id\n7\n")) as left:
        [row] = left.rows()
    FrameWriter(left, added, raw=False).write(target, [[(row, each) for each in cells]])
    found = files.read_table(target).drop_columns("id")
    assert set(found[:1].to_pylist()[0].values()) == {None}
    assert_same_columns(found[1:].cast(expected.schema), expected)


def test_parquet_becomes_valid_json_with_every_digit(tmp_path):
    table = arrow_table()[:1].append_column("more", [[[np.nan, -np.inf, 2.5]]])
    need("pyarrow.parquet").write_table(table, tmp_path / "f.parquet")
    copy(tmp_path / "f.parquet", tmp_path / "out.json")
    [record] = json.loads((tmp_path / "out.json").read_text(), parse_constant=pytest.fail)
    assert (record["ratio"], record["more"]) == (None, [None, "-Infinity", 2.5])
    assert (record["time"], record["span"]) == ("00:00:00.123456789", "27:46:40.123456789")
    assert record["moment"] == "1970-01-02 04:46:40.123456789+01:00"


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_half_an_emoji_is_written_as_an_escape(tmp_path, ending):
    need("python_calamine", "xlsxwriter", "pyarrow")
    source = saved(tmp_path / "f.jsonl", '{"text": "a"}\n{"text": "cut \\ud83d"}\n')
    assert copy(source, tmp_path / f"out.{ending}").endswith("the first is in line 2.")
    with open_frame(tmp_path / f"out.{ending}") as table:
        assert table.rows()[1].cells[0] == r"cut \ud83d"


@posix_only
def test_full_disk_is_one_error_that_names_the_file(tmp_path):
    need("xlsxwriter", "pyarrow")
    saved(tmp_path / "f.csv", "text\n" + "".join(f"{row**9:x}\n" for row in range(10, 3000)))
    code = """
        import resource, sys
        from sklearn_sts._user_files.reader import open_frame
        from sklearn_sts._user_files.writer import FrameWriter
        sys.dont_write_bytecode, sys.stderr = True, sys.stdout
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
        for name in ("out.csv", "out.xlsx", "out.parquet"):
            with open_frame("f.csv", header=True) as table:
                try:
                    rows = [(row, ()) for row in table.rows()]
                    FrameWriter(table, {}, raw=False).write(name, [rows])
                except OSError as error:
                    print(error.errno, error.filename)
    """
    assert run_python(code, cwd=tmp_path).splitlines() == [
        f"{errno.EFBIG} out.{ending}" for ending in ("csv", "xlsx", "parquet")
    ]
    assert os.listdir(tmp_path) == ["f.csv"]


@posix_only
def test_termination_leaves_nothing_behind(tmp_path):
    code = """if True:
        import signal
        from sklearn_sts._cli.commands import main
        from sklearn_sts._user_files.writer import FrameWriter
        FrameWriter._delimited = lambda *_: signal.raise_signal(signal.SIGTERM)
        main(["dedupe", "f.csv", "-o", "out.csv"])
    """
    saved(tmp_path / "f.csv", "text\nA cat.\n")
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path)
    assert (done.returncode, os.listdir(tmp_path)) == (128 + signal.SIGTERM, ["f.csv"])


def test_file_that_windows_holds_open_is_named_and_kept(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    target = saved(tmp_path / "out.csv", "old")
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(PermissionError, match=r"out\.csv.*close it"), atomic_path(target) as draft:
        draft.write_text("new")
    assert (target.read_text(), os.listdir(tmp_path)) == ("old", ["out.csv"])


@pytest.mark.parametrize("is_terminal", [False, True])
def test_bars_show_on_a_terminal_only(monkeypatch, is_terminal):
    monkeypatch.setattr(sys, "stderr", stream := io.StringIO())
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_SHOWING", 0)
    stream.isatty = lambda: is_terminal
    progress.progress_bar("Scoring", unit="row", initial=12).close()
    assert "Scoring: 12 rows" in stream.getvalue() if is_terminal else not stream.getvalue()


def test_bars_obey_tqdm_disable():
    code = """
        import sys
        from sklearn_sts._core.progress import progress_bar
        sys.stderr.isatty = lambda: True
        print(progress_bar("Scoring").disable)
    """
    assert run_python(code, env={**os.environ, "TQDM_DISABLE": "1"}) == "True\n"
