"""The public distillation function."""

import contextlib
import tempfile
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state, check_scalar

from sklearn_sts._core.progress import progress_bar
from sklearn_sts._core.threads import text_chunks
from sklearn_sts._core.validation import check_flat_texts, check_texts
from sklearn_sts._distillation.training import follow_teacher, separate_triplets
from sklearn_sts._distillation.vocabulary import choose_entries, sample_texts
from sklearn_sts._encoders.teachers import Spool, as_function, best_rotation
from sklearn_sts._vectors.arrays import make_table
from sklearn_sts._vectors.frequencies import (
    DEFAULT_A,
    Frequencies,
    default_weights,
    fixed_frequencies,
    sif_weights,
)
from sklearn_sts._vectors.lookup import CONTINUATION
from sklearn_sts._vectors.pooling import Floats
from sklearn_sts._vectors.schemes import Lookup, make_lookup
from sklearn_sts._vectors.word_vectors import WordVectors

_MIN_TEXTS = 10
_N_COMMON_WORDS = 2000
# Beside those words, a corpus of any size has at most this weight in choosing the rotation.
_CORPUS_WEIGHT = 0.25


def _token_counts(lookup: Lookup, texts: list[str], n_rows: int) -> Any:
    blocks = []
    for rows in text_chunks(texts):
        tokens = lookup.tokenize(texts[rows])
        ids, offsets = tokens.select(tokens.ids < n_rows)
        shape = (len(offsets) - 1, n_rows)
        blocks.append(sparse.csr_array((np.ones(len(ids), np.float32), ids, offsets), shape))
    return sparse.vstack(blocks, format="csr")


def _align_with_start(
    start: WordVectors, counts: Any, spool: Spool, teach: Callable[[Sequence[str]], Spool]
) -> tuple[Floats, Floats]:
    """Return a table's weighted rows, and the rotation from the teacher's space into theirs."""
    weights = default_weights(start)[: len(start)]
    typical_norm = np.float32(start.typical_value * start.n_features**0.5 or 1)
    rows = start.matrix * (weights[:, None] / typical_norm)
    # A narrow corpus leaves most directions open; the table's common words settle them.
    common = np.argsort(weights, kind="stable")[:_N_COMMON_WORDS]
    taught = teach([start.words[row] for row in common])
    products = taught.products_with(lambda block: rows[common[block]])
    corpus_weight = _CORPUS_WEIGHT * min(1, len(common) / counts.shape[0])
    products += corpus_weight * spool.products_with(lambda block: counts[block] @ rows)
    return rows, best_rotation(products)


def distill_vectors(
    teacher: Any,
    corpus: Any,
    *,
    start: Any = None,
    words: Sequence[str] = (),
    tokenization: str | None = None,
    triplets: Any = None,
    n_features: int = 256,
    max_new_words: int = 30_000,
    max_texts: int = 500_000,
    n_epochs: int = 6,
    random_state: int | np.random.RandomState | None = 0,
    verbose: bool = True,
) -> WordVectors:
    """Learn word vectors whose SIF means point where a slower encoder's vectors do.

    Nearly all the time goes to the teacher, which encodes each text and each new entry once.
    The result is made for `SIFTransformer` with its default weighting.

    Parameters
    ----------
    teacher : encoder, str or callable
        A transformer of flat texts, a sentence-transformers name, or a function from a list of
        texts to vectors.
    corpus : iterable of str
        Unlabelled sentences like those that you will compare, such as an open file.
    start : str, path or WordVectors, default=None
        Vectors to adapt, such as "builtin". Words that the corpus lacks keep their vectors.
    words : sequence of str, default=()
        Entries to add whatever the corpus holds, in lower case; "##" marks a word's later piece.
    tokenization : str, default=None
        How text maps to entries; `WordVectors` lists the choices. None is that of `start` or,
        without one, "wordpiece" if `words` are given and are all ASCII, or else
        "accented-wordpiece".
    triplets : texts of shape (n, 3), default=None
        A text, one that it entails or repeats, and a similar one that it does not.
    n_features : int, default=256
        The most dimensions. With `start`, its own number is kept.
    max_new_words : int, default=30000
        How many of the corpus's frequent words may get entries of their own.
    max_texts : int, default=500000
        A larger corpus is sampled, which bounds memory at about 2 kB per sentence.
    n_epochs : int, default=6
        Passes over the teacher's vectors.
    random_state : int, RandomState or None, default=0
        Seeds the sample and the order of training.
    verbose : bool, default=True
        Show a progress bar on long work.

    Returns
    -------
    WordVectors
        The table, with the counts for its SIF weights.

    See Also
    --------
    SIFTransformer : Encodes texts with the table.
    PretrainedEncoder : The usual teacher.

    Examples
    --------
    >>> from sklearn_sts import SIFTransformer, distill_vectors
    >>> corpus = [f"The pump {verb} at {n} bar." for verb in ("leaks", "stalls") for n in range(9)]
    >>> distill_vectors(SIFTransformer(), corpus, n_features=8).n_features
    8
    """
    check_scalar(n_features, "n_features", Integral, min_val=1)
    check_scalar(max_new_words, "max_new_words", Integral, min_val=0)
    check_scalar(max_texts, "max_texts", Integral, min_val=_MIN_TEXTS)
    check_scalar(n_epochs, "n_epochs", Integral, min_val=0)
    contrasts = check_texts([] if triplets is None else triplets)
    if contrasts.flat and contrasts.width != 3:
        raise ValueError(f"triplets must have shape (n, 3), got {contrasts.width} per row.")
    rng = np.random.default_rng(check_random_state(random_state).randint(2**31))
    texts = sample_texts(corpus, max_texts, rng)
    if len(texts) < _MIN_TEXTS:
        raise ValueError(f"corpus needs at least {_MIN_TEXTS} distinct texts, got {len(texts)}.")

    start = None if start is None else WordVectors.load(start)
    entries, scheme = choose_entries(
        texts, start, check_flat_texts(words, "words"), max_new_words, tokenization
    )
    n_kept = 0 if start is None else len(start)
    lookup = make_lookup("".join(f"{entry}\0" for entry in entries), len(entries), scheme)
    counts = _token_counts(lookup, texts, len(entries))
    totals = counts.sum(axis=0, dtype=np.float64)
    if start is not None:
        # Half of each frequency stays with the starting table, as a small corpus is a poor guide.
        totals[:n_kept] += totals.sum() * fixed_frequencies("auto", start).by_bucket[:n_kept]
    weights = sif_weights(Frequencies.from_counts(totals), DEFAULT_A).astype(np.float32)

    encode = as_function(teacher, texts)
    with contextlib.ExitStack() as stack:
        bar = stack.enter_context(progress_bar("Teaching", unit="text", show=verbose))

        def teach(some: Sequence[str]) -> Spool:
            return Spool(encode, list(some), stack.enter_context(tempfile.TemporaryFile()), bar)

        spool = teach(texts)
        if start is None:
            projection = spool.principal_directions(n_features)
            rows = np.empty((0, projection.shape[1]), dtype=np.float32)
        else:
            rows, projection = _align_with_start(start, counts[:, :n_kept], spool, teach)
        targets = spool.projected(projection)
        new_words = [entry.removeprefix(CONTINUATION) or entry for entry in entries[n_kept:]]
        if new_words:
            new_rows = teach(new_words).projected(projection) * weights[n_kept:, None]
            rows = np.vstack([rows, new_rows])

    # `rows` holds weight x vector, the very thing that SIF adds up.
    with progress_bar("Learning", total=n_epochs * len(texts), unit="text", show=verbose) as bar:
        follow_teacher(rows, weights, counts, targets, n_epochs, rng, bar)
    if contrasts.flat:
        separate_triplets(rows, weights, _token_counts(lookup, contrasts.flat, len(entries)), rng)
    return WordVectors.from_arrays(make_table(entries, rows / weights[:, None], totals, scheme))
