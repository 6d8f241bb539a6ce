"""The compiled tokeniser against the tokenizers library, and its handling of Unicode."""

import itertools
import re
import unicodedata

import numpy as np
import pytest
from conftest import need
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

from sklearn_sts import PairCosine, SIFTransformer, WordVectors
from sklearn_sts._text.words import plain_words

ASCII = st.characters(min_codepoint=32, max_codepoint=126)


@pytest.fixture(scope="module")
def table():
    arrays = WordVectors.load("builtin").arrays
    return WordVectors.from_arrays(arrays._replace(scheme="wordpiece"))


@pytest.fixture(scope="module")
def reference(table):
    vocabulary = {word: row for row, word in enumerate([*table.words, "[UNK]"])}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return lambda text: [
        None if token == "[UNK]" else token for token in tokenizer.encode(text).tokens
    ]


@pytest.fixture(scope="module")
def encoder():
    return SIFTransformer().fit(["a"])


@given(st.text(ASCII | st.sampled_from("\t\n中文"), max_size=150))
def test_any_characters_split_as_in_bert(table, reference, text):
    assert table.tokenize(text) == reference(text)


@given(st.data())
def test_run_together_words_split_as_in_bert(table, reference, data):
    word = st.integers(0, len(table) - 1).map(lambda row: table.words[row]).filter(str.isascii)
    text = "".join(data.draw(st.lists(word | st.sampled_from([" ", "-", "'", "ING"]), max_size=25)))
    assert table.tokenize(text) == reference(text)


@given(st.text(max_size=40))
def test_form_and_case_do_not_matter(encoder, text):
    forms = [unicodedata.normalize(form, text) for form in ("NFC", "NFD")]
    vectors = encoder.transform([text, *forms, text.upper(), text.lower(), f" {text}\u00a0"])
    np.testing.assert_array_equal(vectors, np.tile(vectors[0], (6, 1)))


@given(st.lists(st.text(max_size=20), min_size=1, max_size=6))
def test_texts_in_one_call_do_not_run_together(encoder, texts):
    alone = np.vstack([encoder.transform([text]) for text in texts])
    np.testing.assert_array_equal(encoder.transform(texts), alone)


def test_typography_does_not_matter(table):
    assert table.tokenize("“Don’t\u2009go—ﬁne” so\u00adft") == table.tokenize(
        '"don\'t go-fine" soft'
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Кошка спит на диване.", "Биржа сегодня резко упала."),
        ("猫在沙发上睡觉。", "股市今天大幅下跌。"),
        ("แมวนอนบนโซฟา", "ตลาดหุ้นร่วงลงวันนี้"),
        ("القطة نائمة على الأريكة.", "انخفضت الأسهم اليوم."),
        ("고양이가 소파에서 잔다.", "오늘 주가가 급락했다."),
        ("🙂🎉", "😡🔥"),
    ],
)
def test_lacking_scripts_match_only_themselves(first, second):
    pairs = [(first, second), (first, first)]
    unrelated, same = PairCosine(SIFTransformer()).fit(pairs).predict(pairs)
    assert abs(unrelated) < 0.3
    assert same == pytest.approx(1)


@given(st.lists(st.text("abcé '-.,5猫", max_size=20), max_size=4))
def test_pieces_are_cut_from_the_readers_words(table, texts):
    by_word = [table.lookup.tokenize(plain_words([text])).ids.tolist() for text in texts]
    ids, offsets = table.lookup.tokenize(texts)
    assert [ids[start:end].tolist() for start, end in itertools.pairwise(offsets)] == by_word


def test_word_tables_keep_compounds_and_split_the_rest():
    table = WordVectors(
        ["e-mail", "do", "n't", "well", "known", "3.5", "Apple", "apple"], np.eye(8)
    )
    assert table.tokenize("E-mail, don't! well-known 3.5 APPLE pear") == [
        "e-mail",
        "do",
        "n't",
        "well",
        "known",
        "3.5",
        "apple",
        None,
    ]


@pytest.mark.parametrize(
    "words",
    [
        "バス パス ハス",
        "ข้าว ข่าว ขาว",
        "कुल कल",
        "பல் பல",
        "мой мои",
        "πότε ποτέ",
        "ma má mà mả mã mạ",
        "nghiêng nghiệng",
        "año ano",
        "schön schon",
        "10² 102 10³ 10⁻²",
        "2ⁿ 2n",
        "= ≠",
    ],
)
def test_marks_that_change_a_word_are_kept(encoder, words):
    vectors = encoder.transform(words.split())
    assert np.abs(np.corrcoef(vectors) - np.eye(len(vectors))).max() < 0.9


def test_long_latin_words_lose_their_accents_as_in_bert(table, reference):
    text = "Café, naïve résumé: Ångström's jalapeño in Zürich"
    assert table.tokenize(text) == reference(text)
    assert table.tokenize("CO₂ ＡＢＣ") == reference("co2 abc")


@pytest.fixture(scope="module")
def everyday():
    entries = (
        "1 2 10 12 100 1000 ##0 one two ten twenty ##se wifi wi fi email e mail - , . 👍 🇫🇷 ⏰"
    )
    entries = entries.split()
    return WordVectors(entries, np.eye(len(entries)), tokenization="everyday-wordpiece")


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("1,000 10,000 1,000,000", "1000 1000 ##0 1000 ##0 ##0 ##0"),
        ("1,2 1000,100 1, 100 1.2,100", "1 , 2 1000 , 100 1 , 100 1 . 2 , 100"),
        ("Two TEN hundred one twenty tense", "2 10 100 one twenty ten ##se"),
        ("Wi-Fi e‑mail -e-mail-", "wifi email - email -"),
        ("wi-mail wi - fi wi--fi e-mail-fi 1-2", "wi - mail wi - fi wi - - fi e - mail - fi 1 - 2"),
        ("wifi👍👍🇫🇷mail⏰️", "wifi 👍 👍 🇫🇷 mail ⏰"),
    ],
)
def test_everyday_spellings_reach_one_entry(everyday, text, tokens):
    assert everyday.tokenize(text) == tokens.split()


@given(st.text("0123,. a", max_size=30))
def test_thousands_commas_go_as_a_pattern_says(everyday, text):
    def join(match):
        is_decimal = re.search(r"\d\.$", text[: match.start()])
        return match[0] if is_decimal else match[1]

    plain = WordVectors.from_arrays(everyday.arrays._replace(scheme="wordpiece"))
    joined = re.sub(r"(?<!\d)(\d{1,3}),(?=\d{3}(?!\d))", join, text)
    assert everyday.tokenize(text) == plain.tokenize(joined)


FOREIGN = [
    "kadın kapıyı açtı",
    "Die große Straße",
    "A “fine” café",
    "The Cat's 10 toys",
    "バス 10²",
]


@pytest.mark.parametrize("kind", ["unigram", "bytes", "uncased BERT", "cased BERT"])
def test_a_foreign_tokeniser_gets_the_text_as_typed(kind, tmp_path, rng):
    options = {"vocab_size": 90, "special_tokens": ["[UNK]"], "show_progress": False}
    if kind == "unigram":
        tokenizer = Tokenizer(models.Unigram())
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        trainer = trainers.UnigramTrainer(unk_token="[UNK]", **options)
    elif kind == "bytes":
        tokenizer = Tokenizer(models.BPE(unk_token="[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel()
        trainer = trainers.BpeTrainer(**options)
    else:
        tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
        tokenizer.normalizer = normalizers.BertNormalizer(lowercase=kind == "uncased BERT")
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        trainer = trainers.WordPieceTrainer(**options)
    tokenizer.train_from_iterator(FOREIGN, trainer)
    matrix = rng.normal(size=(tokenizer.get_vocab_size(), 8)).astype(np.float32)
    model = need("model2vec").StaticModel(matrix, tokenizer, normalize=True)
    model.save_pretrained(tmp_path)
    encoder = SIFTransformer(tmp_path, n_components=0)
    np.testing.assert_allclose(encoder.fit_transform(FOREIGN), model.encode(FOREIGN), atol=1e-5)
    assert np.isfinite(encoder.transform(["half \ud83d", "\0", ""])).all()


@pytest.mark.parametrize("text", ["1,000", "Wi-Fi", "1,00", "\U0001f44d", "caf\u00e9"])
def test_respelling_does_not_depend_on_the_place_in_the_text(text):
    table = WordVectors.load("builtin")
    for n_spaces in range(70):
        assert table.tokenize(" " * n_spaces + text) == table.tokenize(text)
