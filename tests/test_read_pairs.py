import csv
import functools
import gzip
import io
import json
import re
import zipfile
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from conftest import need
from hypothesis import assume, given
from hypothesis import strategies as st

from sklearn_sts._user_files import delimited as delimited_files
from sklearn_sts._user_files import reader, sources
from sklearn_sts._user_files.reader import open_frame
from sklearn_sts.datasets import read_pairs

HEADER = ["sentence1", "sentence2", "score"]
ROWS = [
    ["A cat, asleep; snoring.", 'He said "hi" twice.', 3.5],
    ["NA", "null", 0.0],
    ["007", "Two\nlines, café", 4.25],
    ["Paid", "One side is short.", 1.0],
]


def delimited(rows, delimiter=",", **options):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, **{"lineterminator": "\n", **options}).writerows(rows)
    return stream.getvalue()


def read(folder, content, name="pairs.csv", **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_pairs(folder / name, **options)


def assert_clean(result):
    assert result.data.tolist() == [row[:2] for row in ROWS]
    assert result.target.tolist() == [row[2] for row in ROWS]


def test_a_question_is_a_third_column_only_if_it_is_chosen(tmp_path):
    content = "question,reference,answer,grade\nWhy?,It rains.,Rain,4\n,It snows.,Sun,0\n"
    found = read(tmp_path, content, columns=["reference", "answer", "question"])
    assert found.data.tolist() == [["It rains.", "Rain", "Why?"], ["It snows.", "Sun", ""]]
    assert found.target.tolist() == [4, 0]
    assert read(tmp_path, content).data.tolist() == found.data[:, :2].tolist()


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [HEADER, *ROWS],
        [[" Sentence 1 ", "SENTENCE_2", "Score "], *ROWS],
        [["Original", "Rewrite", "Mark"], *ROWS],
        [["My pairs, May"], [], HEADER, *ROWS],
        [["Export", "", ""], HEADER, ["", "", ""], *ROWS[:2], [], *ROWS[2:], []],
        [HEADER, *([a, b, str(score).replace(".", ",")] for a, b, score in ROWS)],
        [["score", "id", "text_b", "text_a"], *([score, 7, b, a] for a, b, score in ROWS)],
        [[*row, ""] for row in [HEADER, *ROWS]],
    ],
)
def test_saved_forms_give_the_clean_result(tmp_path, delimiter, rows):
    assert_clean(read(tmp_path, delimited(rows, delimiter)))
    assert_clean(
        read(
            tmp_path,
            "\ufeff" + delimited(rows, delimiter, lineterminator="\r\n", quoting=csv.QUOTE_ALL),
            "pairs.txt",
        )
    )


def test_other_formats(tmp_path):
    records = [json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS]
    assert_clean(read(tmp_path, "\n\n".join(records), "pairs.jsonl"))
    assert_clean(read(tmp_path, gzip.compress(delimited(ROWS).encode()), "pairs.CSV.gz"))
    assert_clean(read(tmp_path, f"[{','.join(records)}]", "pairs.json"))
    assert_clean(read(tmp_path, delimited(ROWS).encode("cp1252"), encoding="cp1252"))
    assert_clean(read(tmp_path, delimited([HEADER, *ROWS], "\t").encode("utf-16"), "pairs.txt"))
    need("pyarrow", "python_calamine", "xlsxwriter")
    frame = pd.DataFrame(ROWS, columns=HEADER)
    frame.to_parquet(tmp_path / "pairs.parquet")
    assert_clean(read_pairs(tmp_path / "pairs.parquet"))
    frame.to_excel(tmp_path / "pairs.xlsx", index=False, startrow=2, engine="xlsxwriter")
    assert_clean(read_pairs(tmp_path / "pairs.xlsx"))
    assert read_pairs(tmp_path / "pairs.xlsx").line[0] == 4


@pytest.mark.parametrize("n_plain", [0, 1200])
def test_unbalanced_quotes_in_tab_files_merge_nothing(tmp_path, n_plain):
    rows = [["A b.", "C d."]] * n_plain + [
        ['"Go on', "he said."],
        ['It is 5"', "long enough."],
        ['"A" or b.', '"c d'],
    ]
    assert (
        read(tmp_path, "".join(f"{a}\t{b}\t1\n" for a, b in rows), "pairs.tsv").data.tolist()
        == rows
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("text2,score\nA cat sleeps.,4.2\n", "cannot tell which 2"),
        ("text1,text2\na,b\nc,d,e\n", "line 3 has 3 cell"),
        ('text1,text2\na,b\n"c,d\ne,f\n', "line 3 has a quote"),
        ("text1,text2,score\na,b,1\nc,d,n/a\n", "line 3 has the label 'n/a'"),
        ("text1\ttext2\tscore\na\tb\t1,234\n", "line 2 has '1,234'"),
        ("text1,text2\na,b\ncaf\xe9,d\n".encode("cp1252"), "line 3 is not utf-8"),
        ("one thing,two things,three things\n" * 3, "cannot tell which 2"),
        ("The wording before,The wording after\nA cat sleeps.,A cat naps.\n", "may be a header"),
        ("What did you like?,Why?\nThe food.,It was hot.\n", "may be a header"),
        ("A first wording of it,A second,Mark\nA cat.,A dog.,1\n", "may be a header"),
        ("It broke again,,\nName,Title,Question\nIt works now,,\n", "may be a header"),
        ("Old,New\nThe cat sat on the mat.,A cat was on a mat.\n", "may be a header"),
        ("a,b\n" + "x" * 10_000_001, "line 2 is past the limit"),
    ],
    ids=range(14),
)
def test_faults_name_their_cause(tmp_path, content, message):
    with pytest.raises(ValueError, match=f"pairs.csv: .*{message}"):
        read(tmp_path, content)


def test_null_is_not_a_word(tmp_path):
    with pytest.raises(ValueError, match="line 2 has None in column 'b'"):
        read(tmp_path, '{"a": "x y", "b": "z"}\n{"a": "x y", "b": null}\n', "pairs.jsonl")


def test_chosen_columns_and_word_labels(tmp_path):
    content = "Notes\nk,Left one,Right one,Verdict\n1,a,b,Yes\n2,c,d,yes \n3,e,f,\n"
    result = read(tmp_path, content, columns=["right one", 1], target="verdict")
    assert result.data.tolist() == [["b", "a"], ["d", "c"], ["f", "e"]]
    assert (result.target.tolist(), result.line.tolist()) == (["Yes", "Yes", None], [3, 4, 5])


@pytest.mark.parametrize("first", [["He paid.", "She paid."], ["Answer.", "Question?"]])
def test_sentences_are_no_header(tmp_path, first):
    rows = [first, ["It rained.", "It poured."]]
    assert read(tmp_path, delimited(rows)).data.tolist() == rows


@pytest.mark.parametrize("name", ["is_valid", "paid", "Verdict"])
def test_only_an_id_is_no_label(tmp_path, name):
    result = read(tmp_path, f"pairID,row_id,text1,text2,{name}\n7,8,A cat.,A dog.,1\n")
    assert result.target.tolist() == [1]


def test_rows_passed_over_are_counted(tmp_path):
    result = read(tmp_path, delimited([["My pairs"], [], HEADER, *ROWS, ["", "", ""]]))
    assert (result.n_passed_over, result.line[0]) == (3, 4)


def test_row_of_totals_is_named(tmp_path):
    with pytest.warns(UserWarning, match="blank text; the first is line 3"):
        result = read(tmp_path, "text1,text2,score\nA cat.,A dog.,1\nSum,,1\n")
    assert result.data[1].tolist() == ["Sum", ""]


def test_spaces_belong_to_cells_unless_every_separator_has_one(tmp_path):
    assert read(tmp_path, "text1,text2\n  a, b\n").data.tolist() == [["  a", " b"]]
    assert read(tmp_path, 'text1, text2\na, "b, c"\n').data.tolist() == [["a", "b, c"]]


def test_sheet_is_chosen_by_name_and_positions_count_from_column_a(tmp_path):
    need("python_calamine", "xlsxwriter")
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path, engine="xlsxwriter") as book:
        pd.DataFrame({"note": ["Other things."]}).to_excel(book, sheet_name="Notes")
        frame = pd.DataFrame(ROWS, columns=HEADER)
        frame.to_excel(book, sheet_name="Pairs", index=False, startcol=1, startrow=1)
    assert_clean(read_pairs(path, sheet="Pairs"))
    assert_clean(read_pairs(path, [1, 2], 3, sheet="Pairs"))
    for sheet in (None, "Gone"):
        with pytest.raises(ValueError, match=r"sheets are \['Notes', 'Pairs'\]"):
            read_pairs(path, sheet=sheet)


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
@pytest.mark.parametrize(
    ("last_row", "address"),
    [
        (["A cat.", "=A6", 1], "B6"),
        (["A cat.", "A dog.", "=1+1"], "C6"),
        (["=A2", "=B2", ""], "A6"),
    ],
)
def test_formula_with_no_saved_value_is_refused_by_its_cell(tmp_path, engine, last_row, address):
    need("python_calamine", "openpyxl", "xlsxwriter")
    path, frame = tmp_path / "book.xlsx", pd.DataFrame([*ROWS, last_row], columns=HEADER)
    frame.to_excel(path, index=False, engine=engine)
    with pytest.raises(ValueError, match=f"book.xlsx: cell Sheet1!{address} is a formula"):
        read_pairs(path)
    frame[:-1].assign(unused="=1+1").to_excel(path, index=False, engine=engine)
    assert_clean(read_pairs(path))


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<c r="B2" t="str"><f>A2</f><v></v></c>', ""),
        ('<c r="B2" t="str"><f>A2</f><v>A cat.</v></c>', "A cat."),
        ('<c r="B2"><f>1-1</f><v>0</v></c>', "0"),
        ('<c r="B2" t="str"><f>A2</f></c>', None),
        ('<c r="B2"><f>A2</f><v/></c>', None),
    ],
)
def test_calculated_formula_may_be_blank_or_zero(tmp_path, cell, text):
    need("python_calamine", "openpyxl", "xlsxwriter")
    frame = pd.DataFrame({"text1": ["A cat."], "text2": ["=A2"]})
    frame.to_excel(made := io.BytesIO(), index=False, engine="xlsxwriter")
    with zipfile.ZipFile(made) as source, zipfile.ZipFile(tmp_path / "f.xlsx", "w") as saved:
        for name in source.namelist():
            xml = source.read(name).decode().replace('fullCalcOnLoad="1"', "")
            saved.writestr(name, re.sub('<c r="B2".*?</c>', cell, xml))
    if text is None:
        with pytest.raises(ValueError, match="B2 is a formula"):
            read_pairs(tmp_path / "f.xlsx")
    else:
        assert read_pairs(tmp_path / "f.xlsx").data.tolist() == [["A cat.", text]]


CELLS = st.text('ab ,;"\n\t|é', max_size=6).map(lambda text: f"x{text}")


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_whatever_csv_writes_is_read_back(tmp_path_factory, pairs, delimiter):
    # Tabs and a line break in one row of a tab file can look exactly like two rows.
    assume(delimiter != "\t" or not any({"\t", "\n"} <= set(a + b) for a, b in pairs))
    content = delimited([HEADER, *([*pair, 1] for pair in pairs)], delimiter)
    assert read(tmp_path_factory.mktemp("round"), content).data.tolist() == list(map(list, pairs))


LINES = [
    "a,b",
    '"a,""b""",c',
    ' a ,"b,"',
    'a"b,c"',
    ",b",
    " , ",
    "",
    '"a\nb",c',
    '"a"b,c',
    "a",
    '"a,b',
]


@given(
    st.lists(st.sampled_from(LINES[:4]) | st.sampled_from(LINES), max_size=12),
    st.sampled_from(",\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_runs_of_regular_lines_read_as_single_rows_do(folder, lines, mark, ending):
    text = ending.join(["text1,text2", "x,y", *lines]).replace(",", mark)
    (folder / "runs.csv").write_bytes(text.encode())

    def outcome(read):
        try:
            with open_frame(folder / "runs.csv", n_columns=2) as frame:
                numbers, cells = read(frame)
        except ValueError as error:
            return str(error)
        return list(numbers), list(map(list, cells)), frame.n_empty_rows

    with (
        mock.patch.object(sources, "_SAMPLE_ROWS", 2),
        mock.patch.object(reader, "_ROWS_BETWEEN_RUNS", 1),
        mock.patch.object(delimited_files, "_LINES_PER_RUN", 2),
    ):
        found = outcome(lambda frame: frame.columns([0, 1]))
        assert found == outcome(lambda frame: list(zip(*frame.rows(), strict=True))[:2])


PIECES = [
    b",",
    b";",
    b"\t",
    b'"',
    b"\n",
    b"\r",
    b"a b",
    b"1,5",
    b"1e999",
    b"text1",
    b"score",
    b"\xff",
    b"\0",
    b'{"a":',
    b"}",
    b"[1]",
    b"[",
    b"]",
    b"NaN",
    b" ",
    b"first_name",
    b'{"a":"x y","b":"z","y":',
    b"9" * 400,
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.mark.filterwarnings("ignore:.*blank text")
@pytest.mark.parametrize("name", ["f.csv", "f.tsv", "f.json", "f.jsonl", "f", "f.csv.gz"])
@given(st.lists(st.sampled_from(PIECES), max_size=25).map(b"".join))
def test_fuzzed_files_load_or_name_the_file(folder, name, content):
    try:
        is_sound = np.shape(read(folder, content, name).data)[1] == 2
    except ValueError as error:
        is_sound = str(error).startswith(str(folder / name))
    assert is_sound


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.text('a ,:"\\{}[]\n\u2028\x85', max_size=4),
    lambda values: st.lists(values, max_size=2) | st.dictionaries(st.just("}"), values),
    max_leaves=3,
)
RECORDS = st.dictionaries(st.sampled_from(["a", "b", "", ",]"]), VALUES, max_size=3)


@given(st.lists(RECORDS, min_size=1, max_size=3), st.sampled_from([None, 0, 1]), st.booleans())
def test_fuzzed_json_records_are_those_that_json_reads(folder, records, indent, is_array):
    assume(any(records))  # With no key at all, a file counts as empty.
    dumps = functools.partial(json.dumps, ensure_ascii=False)
    content = dumps(records, indent=indent) if is_array else "\r\n".join(map(dumps, records))
    (folder / "f.json").write_bytes(content.encode())
    with open_frame(folder / "f.json") as frame:
        rows = frame.rows()
    assert dumps([json.loads(row.spelling) for row in rows]) == dumps(records)
    cells = [[record.get(key) for key in frame.header] for record in records]
    assert dumps([row.cells for row in rows]) == dumps(cells)
