"""Our networks against plain padded float32 PyTorch loops of the same networks, or a peer."""

import contextlib
import sys
import tempfile
from pathlib import Path

import inputs
import numpy as np
import torch
from measure import compare, report, seconds, seconds_and_memory
from sklearn.pipeline import make_pipeline
from torch import nn

from sklearn_sts import (
    CNNRegressor,
    InferSentEncoder,
    RNNClozeClassifier,
    SIFTransformer,
    TransformerRegressor,
    WordVectors,
    datasets,
)

BATCH = 128


def padded(table: WordVectors, texts: np.ndarray) -> torch.Tensor:
    """Return row numbers from 1, padded with 0 to the longest text."""
    rows = {word: row for row, word in enumerate(table.words, start=1)}
    ids = [torch.tensor([rows.get(word, 0) for word in table.tokenize(text)]) for text in texts]
    return nn.utils.rnn.pad_sequence(ids, batch_first=True)


def trimmed(ids: torch.Tensor) -> torch.Tensor:
    """Pad a batch only to its own longest text."""
    return ids[:, : max(5, int(ids.any(dim=0).nonzero().max()) + 1)]


def plain_epoch(modules: list[nn.Module], loss_of: object, n_rows: int) -> None:
    parameters = list(nn.ModuleList(modules).parameters())
    optimizer = torch.optim.Adam(parameters)
    for batch in torch.randperm(n_rows).split(BATCH):
        optimizer.zero_grad()
        loss_of(batch).backward()
        nn.utils.clip_grad_norm_(parameters, 5)
        optimizer.step()


def cnn(stories: np.ndarray) -> None:
    (X, y), table = (
        datasets.fetch_semeval2017("train", return_X_y=True),
        WordVectors.load("builtin"),
    )
    ids, matrix = (
        padded(table, X.ravel()).unflatten(0, (-1, 2)),
        torch.tensor(np.pad(table.matrix, [(1, 0), (0, 0)])),
    )
    filters, head, gold = (
        [nn.Conv1d(256, 16, width) for width in (2, 3, 4, 5)],
        nn.Linear(128, 1),
        torch.tensor(y).float(),
    )

    def loss_of(batch: torch.Tensor) -> torch.Tensor:
        words = matrix[trimmed(ids[batch].flatten(0, 1))].transpose(1, 2)
        pooled = torch.cat([convolve(words).relu().amax(dim=2) for convolve in filters], dim=1)
        a, b = pooled[0::2], pooled[1::2]
        return nn.functional.huber_loss(
            head(nn.functional.dropout(torch.cat([(a - b).abs(), a * b], dim=1), 0.1))[:, 0],
            gold[batch],
        )

    model = CNNRegressor(max_epochs=1, validation_fraction=0, verbose=False)
    compare(
        f"CNN epoch, {len(X):,} pairs",
        seconds(lambda: model.fit(X, y)),
        "plain loop",
        seconds(lambda: plain_epoch([*filters, head], loss_of, len(X))),
    )


def infersent(stories: np.ndarray) -> None:
    texts = [text.lower() for text in inputs.sentences(512)]
    words = sorted({word for text in texts for word in text.split()})
    table = WordVectors(words, np.random.default_rng(0).normal(size=(len(words), 300)))
    lstm = nn.LSTM(300, 2048, bidirectional=True, batch_first=True)
    with tempfile.TemporaryDirectory() as folder:
        torch.save(
            {f"enc_lstm.{key}": value for key, value in lstm.state_dict().items()},
            Path(folder, "infersent1.pkl"),
        )
        encoder = InferSentEncoder(Path(folder, "infersent1.pkl"), table, verbose=False).fit(texts)
    ids, matrix = padded(table, texts), torch.tensor(np.pad(table.matrix, [(1, 0), (0, 0)]))
    with torch.inference_mode():
        theirs = seconds(
            lambda: [lstm(matrix[trimmed(batch)])[0].amax(dim=1) for batch in ids.split(64)],
            at_least=1,
        )
    compare(
        "InferSent at the published size, 512 sentences",
        seconds(lambda: encoder.transform(texts)),
        "plain loop",
        theirs,
    )


def cloze_epoch(vectors: np.ndarray) -> None:
    n_stories, _, width = vectors.shape
    lstm, projection, drop = (
        nn.LSTM(width, 512, batch_first=True),
        nn.Linear(width, 512),
        nn.Dropout(0.2),
    )

    def loss_of(batch: torch.Tensor) -> torch.Tensor:
        story = torch.from_numpy(vectors[batch.numpy()])
        state = lstm(drop(drop(story[:, :4])))[0][:, -1]
        right, wrong = (
            (state * projection(drop(ending))).sum(dim=1)
            for ending in (story[:, 4], story[:, 4].roll(-1, 0))
        )
        return (1 - right + wrong).relu().sum()

    model = RNNClozeClassifier(
        loss="margin", hidden_size=512, dropout=0.2, batch_size=BATCH, max_epochs=1, verbose=False
    )
    model.fit(vectors[:BATCH])
    ours, memory = seconds_and_memory(lambda: model.fit(vectors))
    theirs = seconds(lambda: plain_epoch([lstm, projection], loss_of, n_stories), at_least=1)
    compare(
        f"Cloze epoch, {n_stories:,} stories of {width} dimensions",
        ours,
        "plain loop",
        theirs,
        f"peak {memory:.0f} MB beside an array of {vectors.nbytes / 2**20:.0f} MB",
    )


def cloze(stories: np.ndarray) -> None:
    cloze_epoch(SIFTransformer().fit_transform(stories[:20_000]))
    cloze_epoch(np.random.default_rng(0).standard_normal((10_000, 5, 4800), dtype=np.float32))


def cloze_pipeline(stories: np.ndarray) -> None:
    pipeline = make_pipeline(SIFTransformer(), RNNClozeClassifier(verbose=False))
    ours = seconds(lambda: pipeline.fit(stories), at_least=1)
    report(f"Fitting SIF and the default RNN on {len(stories):,} raw stories", ours)


def fine_tuning(stories: np.ndarray, n_pairs: int = 800) -> None:
    """Time loading the model and one epoch, on STS Benchmark pairs of every genre."""
    from datasets import Dataset
    from sentence_transformers.cross_encoder import (
        CrossEncoder,
        CrossEncoderTrainer,
        CrossEncoderTrainingArguments,
    )

    X, y = datasets.fetch_stsbenchmark("train", return_X_y=True)
    chosen = np.random.default_rng(0).permutation(len(X))[:n_pairs]
    X, y = X[chosen], y[chosen]
    model = TransformerRegressor(max_epochs=1, device="cpu", verbose=False)
    columns = {"first": X[:, 0].tolist(), "second": X[:, 1].tolist(), "label": (y / 5).tolist()}

    def their_epoch() -> None:
        peer = CrossEncoder(
            model.model, num_labels=1, device="cpu", model_kwargs={"ignore_mismatched_sizes": True}
        )
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(sys.stderr):
            settings = CrossEncoderTrainingArguments(
                folder,
                num_train_epochs=1,
                per_device_train_batch_size=model.batch_size,
                save_strategy="no",
                report_to="none",
                use_cpu=True,
            )
            CrossEncoderTrainer(peer, settings, Dataset.from_dict(columns)).train()

    compare(
        f"Fine-tuning epoch, {len(X):,} pairs in batches of {model.batch_size}",
        seconds(lambda: model.fit(X, y), at_least=1),
        "CrossEncoderTrainer",
        seconds(their_epoch, at_least=1),
    )
