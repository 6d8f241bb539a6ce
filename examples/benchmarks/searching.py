"""Search and joins against bm25s, sentence-transformers and scikit-learn's TF-IDF."""

import bm25s
import everyday
import inputs
import numpy as np
import pandas as pd
import Stemmer
from measure import compare, seconds, seconds_and_memory
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors

import sklearn_sts as sts
from sklearn_sts._core.threads import available_threads

# Slow peers are timed on this many rows, as their time grows in proportion.
SAMPLE = 500


def abstracts() -> list[str]:
    corpus = everyday.read("scifact-corpus")
    return (corpus.title + " " + corpus.text).tolist()


def passages(n_rows: int) -> list[str]:
    """Return passages of about 50 words: two sentences from abstracts and one from the news."""
    sentences = [sentence for text in abstracts() for sentence in text.split(". ")]
    picks = np.random.default_rng(0).integers(len(sentences), size=(n_rows, 2)).tolist()
    return [
        f"{sentences[first]}. {sentences[second]}. {news}"
        for (first, second), news in zip(picks, inputs.sentences(n_rows), strict=True)
    ]


def bm25s_search(queries: list[str], corpus: list[str]) -> None:
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index = bm25s.BM25(backend="numba")
    index.index(bm25s.tokenize(corpus, **options), show_progress=False)
    index.retrieve(
        bm25s.tokenize(queries, **options),
        k=min(10, len(corpus)),
        n_threads=available_threads(),
        show_progress=False,
    )


def against_bm25(stories: np.ndarray) -> None:
    queries = everyday.read("scifact-queries")["query"].tolist()
    jobs = {
        "SciFact, 300 queries": (queries[:300], abstracts(), 2),
        "500,000 passages, 1,000 queries": (queries[:1000], passages(500_000), 1),
    }
    for job, (asked, corpus, n_runs) in jobs.items():
        ours, theirs = (
            seconds(lambda: search(asked, corpus), at_least=n_runs)  # noqa: B023
            for search in (
                lambda *texts: sts.search(*texts, encoder=sts.SIFTransformer()),
                bm25s_search,
            )
        )
        compare(f"Index and search with `SIFTransformer`, {job}", ours, "bm25s", theirs)


def against_transformer(stories: np.ndarray) -> None:
    import torch
    from sentence_transformers import SentenceTransformer, util

    corpus, queries = passages(100_000), everyday.read("scifact-queries")["query"].tolist()[:50]
    index = sts.SimilarityIndex()
    peer = SentenceTransformer(sts.PretrainedEncoder().model, device="cpu")
    sts.search(queries, corpus[:SAMPLE])
    # The first search counts the words, which is part of building.
    ours = seconds(lambda: index.fit(corpus).search(queries[0]), at_least=1) / len(corpus)
    theirs = seconds(lambda: peer.encode(corpus[:SAMPLE]), at_least=1) / SAMPLE
    compare("Build the default index, per passage", ours, "sentence-transformers", theirs)

    # The values of its vectors do not change the time of an exact search.
    vectors = torch.randn(len(corpus), peer.encode("a").size)

    def peer_search(query: str) -> None:
        vector = peer.encode(query, convert_to_tensor=True)
        util.semantic_search(vector, vectors, score_function=util.dot_score)

    ours, theirs = (
        seconds(lambda: list(map(search, queries))) / len(queries)  # noqa: B023
        for search in (index.search, peer_search)
    )
    compare("One query on 100,000 passages", ours, "sentence-transformers", theirs)


def names(n_rows: int) -> tuple[list[str], list[str]]:
    """Return names made from halves of real ones, and the same shuffled, with a slip in each."""
    real = np.array([name for task in everyday.read("names").reference for name in task], object)
    known, rng = inputs.spliced(real, n_rows), np.random.default_rng(0)
    slips = zip(rng.permutation(known), rng.integers(8, size=n_rows), strict=True)
    return [name[:place] + name[place + 1 :] for name, place in slips], known


def join(stories: np.ndarray) -> None:
    asked, known = names(100_000)
    left, right = pd.DataFrame({"name": asked}), pd.DataFrame({"name": known})
    sts.fuzzy_join(left[:SAMPLE], right[:SAMPLE], "name")
    ours, megabytes = seconds_and_memory(lambda: sts.fuzzy_join(left, right, "name"))
    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), dtype=np.float32)
    neighbours = NearestNeighbors(n_neighbors=1, metric="cosine", n_jobs=-1)
    fitting = seconds(lambda: neighbours.fit(tfidf.fit_transform(known)), at_least=1)
    sample = asked[: 4 * SAMPLE]
    asking = seconds(lambda: neighbours.kneighbors(tfidf.transform(sample)), at_least=1)
    compare(
        "`fuzzy_join`, 100,000 names to 100,000",
        ours,
        "character TF-IDF and `NearestNeighbors`",
        fitting + asking * len(asked) / len(sample),
        f"{megabytes:.0f} MB more memory; the peer's time is scaled up from {len(sample):,} names",
    )
