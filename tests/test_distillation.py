import numpy as np
import pytest
from samples import TEXTS, scored_pairs, toy_vectors
from sklearn.feature_extraction.text import CountVectorizer

from sklearn_sts import PairCosine, SIFTransformer, distill_vectors, metrics
from sklearn_sts._distillation.vocabulary import sample_texts

PAIRS, SCORES = scored_pairs(200)
CORPUS = [text for text in TEXTS if text not in set(PAIRS.ravel())]


def cosines(vectors, pairs):
    return PairCosine(SIFTransformer(vectors, n_components=0)).fit(pairs).predict(pairs)


@pytest.mark.parametrize("start", [None, toy_vectors(32)])
def test_student_follows_the_teacher_on_unseen_texts(start):
    vectors = distill_vectors(CountVectorizer(), iter(CORPUS), start=start, n_epochs=30)
    assert metrics.pearson(SCORES, cosines(vectors, PAIRS)) > 0.95
    assert vectors == distill_vectors(CountVectorizer(), CORPUS, start=start, n_epochs=30)


def test_adapting_learns_jargon_and_keeps_the_rest():
    plain = SIFTransformer().fit(["a"])
    jargon = [text.replace("doctor", "qzorb") for text in TEXTS]
    vectors = distill_vectors(
        lambda texts: plain.transform([text.replace("qzorb", "doctor") for text in texts]),
        jargon,
        start="builtin",
    )
    pairs = [("qzorb", "physician"), ("ocean", "sea"), ("ocean", "tax")]
    before, after = cosines("builtin", pairs), cosines(vectors, pairs)
    assert before[0] < 0.25 < 0.45 < after[0]
    np.testing.assert_allclose(after[1:], before[1:], atol=1e-4)


def test_another_script_gets_words_and_pieces():
    corpus = [
        text.lower().translate({code: code + 975 for code in range(97, 123)}) for text in TEXTS
    ]
    vectors = distill_vectors(CountVectorizer(), corpus, n_epochs=1)
    assert SIFTransformer(vectors).fit(corpus).coverage(corpus) == 1
    assert None not in vectors.tokenize(corpus[0][::-1])


def test_triplets_move_positives_ahead_of_negatives():
    anchor, positive, negative = "cat", "pilot", "dog"
    pairs = [(anchor, positive), (anchor, negative)]
    plain, contrasted = (
        distill_vectors(CountVectorizer(), CORPUS, triplets=triplets)
        for triplets in (None, [(anchor, positive, negative)] * 20)
    )
    assert np.diff(cosines(contrasted, pairs)) < np.diff(cosines(plain, pairs)) - 0.1


def test_a_long_stream_is_sampled_evenly(rng):
    sample = sample_texts(map(str, range(20_000)), 500, rng)
    assert len(sample) == 500
    assert np.mean(list(map(int, sample))) == pytest.approx(10_000, rel=0.1)
    with pytest.raises(ValueError, match="row 1 of corpus"):
        sample_texts(iter(["a", None]), 500, rng)
