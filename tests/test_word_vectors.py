import copy
import gzip
import zipfile

import numpy as np
import pytest
from conftest import need, need_data
from hypothesis import given
from hypothesis import strategies as st
from samples import TEXTS, toy_vectors
from sklearn.base import clone
from tiny_models import WIDTH, modules, save_encoder, static_embedding
from tiny_models import hub as hub  # A fixture.
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from sklearn_sts import SIFTransformer, WordVectors
from sklearn_sts._vectors import file_formats, sources
from sklearn_sts._vectors.frequencies import read_word_counts

TEXT = b"cat 1 2 3\n. . . 4 5 6\ncaf\xe9 -1e-2 0.5 7\n"
ROWS = np.array([[1, 2, 3], [4, 5, 6], [-0.01, 0.5, 7]], dtype=np.float32)
BINARY = b"3 3\n" + b"".join(b"w%d %s\n" % (row, ROWS[row].tobytes()) for row in range(3))


def load(folder, name, content):
    (folder / name).write_bytes(content)
    return WordVectors.load(folder / name)


@pytest.mark.parametrize("header", [b"", b"3 3\n", b"4 3\n", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("line_end", [b"\n", b" \r\n", b"\n\n"])
@pytest.mark.parametrize("name", ["v.txt", "v.vec.gz", "v.zip"])
def test_text_files_load_whole(tmp_path, header, line_end, name):
    content = (header + TEXT).replace(b"\n", line_end)
    if name.endswith("zip"):
        with zipfile.ZipFile(tmp_path / "packed", "w") as archive:
            archive.writestr("v.txt", content)
        content = (tmp_path / "packed").read_bytes()
    table = load(tmp_path, name, gzip.compress(content) if name.endswith("gz") else content)
    assert table.words == ("cat", ". . .", "caf\ufffd")
    np.testing.assert_array_equal(table.matrix, ROWS)


@pytest.mark.parametrize(
    "line", [b"dog 1 2", b"dog 1 x 3", b"dog 1 nan 3", b"dog 0.5 2 3 4", b"a 1 2 3\rb 1 2 3"]
)
def test_faulty_line_is_named(tmp_path, line):
    with pytest.raises(ValueError, match=r"v\.txt: line 4 "):
        load(tmp_path, "v.txt", TEXT + line + b"\nend 1 2 3\n")


@pytest.mark.parametrize("row", range(3))
@pytest.mark.parametrize("space", [" ", "\x0c", "\xa0"])
@pytest.mark.parametrize("name", ["plain.txt", "headed.vec", "binary.bin"])
def test_word_may_be_a_space(tmp_path, name, space, row):
    words = ["cat", "dog"]
    words.insert(row, space)
    content = b"" if name == "plain.txt" else b"3 3\n"
    for word, vector in zip(words, ROWS, strict=True):
        values = vector.tobytes() if name == "binary.bin" else " ".join(map(str, vector)).encode()
        content += b"%s %s\n" % (word.encode(), values)
    table = load(tmp_path, name, content)
    assert table.words == tuple(words)
    np.testing.assert_array_equal(table.matrix, ROWS)
    np.testing.assert_array_equal(table["dog"], ROWS[words.index("dog")])


@pytest.mark.parametrize("block_bytes", range(1, 20))
def test_binary_entries_may_span_blocks(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(file_formats, "_BLOCK_BYTES", block_bytes)
    table = load(tmp_path, "v.bin", BINARY.replace(b"w1", b" "))
    assert table.words == ("w0", " ", "w2")
    np.testing.assert_array_equal(table.matrix, ROWS)


def test_cut_files_are_refused(tmp_path):
    np.testing.assert_array_equal(load(tmp_path, "whole.bin", BINARY).matrix, ROWS)
    for name, content in {"v.bin": BINARY[:-5], "v.vec": b"9 3\n" + TEXT}.items():
        with pytest.raises(ValueError, match="cut short"):
            load(tmp_path, name, content)


def test_large_file_is_parsed_once_until_it_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "_MIN_BYTES_TO_CACHE", 0)
    load(tmp_path, "v.txt", TEXT)
    with monkeypatch.context() as patch:
        patch.setattr(sources, "read_vector_file", None)
        np.testing.assert_array_equal(
            sources.open_table(sources.locate(tmp_path / "v.txt")).rows, ROWS
        )
    assert len(load(tmp_path, "v.txt", TEXT + b"dog 1 1 1\n")) == 4


@pytest.mark.parametrize("table", [toy_vectors(), toy_vectors().quantize()])
def test_saved_table_is_equal_immutable_and_shared(tmp_path, table):
    table.save(tmp_path / "table")
    opened = WordVectors.load(tmp_path / "table")
    assert (opened, hash(opened)) == (table, hash(table))
    assert clone(SIFTransformer(opened)).vectors is copy.deepcopy(opened) is opened
    np.testing.assert_allclose(opened.matrix, toy_vectors().matrix, atol=0.02)
    with pytest.raises(ValueError, match="read-only"):
        opened.matrix[0] = 0


@pytest.mark.parametrize("binary", [False, True])
def test_gensim_objects_and_files(tmp_path, binary):
    keyed = need("gensim.models").KeyedVectors(3)
    keyed.add_vectors(["a", "b", "c"], ROWS)
    path = tmp_path / ("v.bin" if binary else "v.txt")
    keyed.save_word2vec_format(path, binary=binary)
    for source in (path, type(keyed).load_word2vec_format(path, binary=binary)):
        table = WordVectors.load(source)
        np.testing.assert_array_equal(table.matrix, ROWS)
        assert table.counts is None  # gensim's stand-in ranks are not counts.


@pytest.mark.parametrize("repeat_at", [1, 3, 4])
def test_gensim_file_that_repeats_a_word(tmp_path, repeat_at):
    lines = ["the 1 0\n", "cat 0 1\n", "dog 1 2\n", "eats 2 1\n"]
    (tmp_path / "once").write_text("".join(lines))
    lines.insert(repeat_at, "the 5 5\n")
    (tmp_path / "twice").write_text("".join(lines))
    read = need("gensim.models").KeyedVectors.load_word2vec_format
    once, twice = (
        WordVectors.load(read(tmp_path / name, no_header=True)) for name in ("once", "twice")
    )
    assert twice == once
    assert (len(twice), twice.counts) == (4, None)


def test_gensim_models_keep_real_counts_and_never_lose_their_ngrams():
    library, sentences = need("gensim.models"), [text.lower().split() for text in TEXTS]
    keyed = library.Word2Vec(sentences, vector_size=4, epochs=1, workers=1).wv
    assert WordVectors.load(keyed).counts[0] == 2 * len(TEXTS)
    keyed = library.FastText(sentences, vector_size=4, epochs=1, workers=1, bucket=50).wv
    with pytest.raises(ValueError, match="FastText"):
        WordVectors.load(keyed)
    np.testing.assert_allclose(WordVectors(keyed.index_to_key, keyed.vectors)["cat"], keyed["cat"])


@pytest.mark.parametrize("precision", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("truncate_dim", [None, 5])
def test_static_embedding_gives_sentence_transformers_vectors(hub, precision, truncate_dim):
    step = static_embedding().to(getattr(need("torch"), precision))
    model = save_encoder(hub / "owner" / "static", [step], truncate_dim=truncate_dim).float()
    table = WordVectors.load("owner/static")
    ours = [np.mean([table[word] for word in table.tokenize(text)], axis=0) for text in TEXTS[::20]]
    np.testing.assert_allclose(ours, model.encode(TEXTS[::20]), atol=1e-6)


def test_static_embedding_with_a_further_step_is_refused(hub):
    folder = hub / "owner" / "static"
    save_encoder(folder, [static_embedding(), modules().Dense(WIDTH, 4)])
    for source in (folder, "owner/static"):
        with pytest.raises(ValueError, match=r"through Dense.*PretrainedEncoder"):
            WordVectors.load(source)


def test_floret_vectors_are_refused_by_name(tmp_path):
    pipeline = need("spacy").blank("en")
    pipeline.vocab.vectors = need("spacy.vectors").Vectors(
        strings=pipeline.vocab.strings, data=ROWS, mode="floret", minn=2, maxn=3, hash_count=1
    )
    pipeline.to_disk(tmp_path / "pipeline")
    (tmp_path / "table").write_text("2 3 4 5 2 2166136261 < >\n0 1 2 3\n1 4 5 6\n")
    for name in ("pipeline", "table"):
        with pytest.raises(ValueError, match=rf"{name}.* floret"):
            WordVectors.load(tmp_path / name)


def test_model2vec_folder_gives_model2vec_vectors(tmp_path, rng):
    tokenizer = Tokenizer(models.BPE(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    texts = [text.lower() for text in TEXTS]
    tokenizer.train_from_iterator(
        texts, trainers.BpeTrainer(vocab_size=50, special_tokens=["[UNK]"], show_progress=False)
    )
    model = need("model2vec").StaticModel(
        rng.normal(size=(50, 8)).astype(np.float32), tokenizer, normalize=False
    )
    model.save_pretrained(tmp_path)
    ours = SIFTransformer(tmp_path, n_components=0, normalize=False).fit_transform(texts)
    np.testing.assert_allclose(ours, model.encode(texts), atol=1e-5)


def test_spacy_pipeline(tmp_path):
    pipeline = need("spacy").blank("en")
    for word, row in zip(["Cat", "cat", "Paris"], ROWS, strict=True):
        pipeline.vocab.set_vector(word, row)
    pipeline.to_disk(tmp_path / "pipeline")
    table = WordVectors.load(tmp_path / "pipeline")
    np.testing.assert_array_equal([table["CAT"], table["paris"]], ROWS[1:])


def test_real_file_with_a_wrong_header():
    path = need_data("formats") / "glove50_4k.txt"
    assert len(WordVectors.load(path)) == len(path.read_bytes().splitlines()) - 1


@pytest.mark.filterwarnings("error")
def test_word_without_its_one_value_is_named(tmp_path):
    with pytest.raises(ValueError, match="line 3 has 0 values"):
        load(tmp_path, "v.txt", b"cat 1\ndog 2\ncow\nhen 3\n")


@pytest.mark.parametrize("line", ["cat 1,200", "cat;1.200", "cat;1 200", "cat;1\xa0200\xa0000"])
def test_grouped_digits_of_a_count_are_refused(tmp_path, line):
    (tmp_path / "counts").write_text(f"dog;0.125\n{line}\n", encoding="utf-8")
    with pytest.raises(ValueError, match="line 2"):
        read_word_counts(tmp_path / "counts")


def test_count_files(tmp_path):
    (tmp_path / "counts").write_text("word;count\nnan;5\n\nnull;2\nnan;1\n")
    assert read_word_counts(tmp_path / "counts") == {"nan": 6, "null": 2}


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.gz", "v.safetensors"])
@given(st.data())
def test_fuzzed_files_load_or_name_the_file(tmp_path_factory, name, data):
    folder = tmp_path_factory.getbasetemp()
    toy_vectors(2).save(folder / "saved")
    seeds = {"v.txt": TEXT, "v.bin": BINARY, "v.gz": gzip.compress(TEXT, mtime=0)}
    content = bytearray(seeds.get(name) or (folder / "saved").read_bytes())
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, 400)) % (len(content) + 1)
        content[start : start + data.draw(st.integers(0, 3))] = data.draw(st.binary(max_size=3))
    try:
        message = f"{name} has {load(folder, name, bytes(content)).n_features} features"
    except ValueError as error:
        message = str(error)
    assert name in message
