"""The token states of all-MiniLM-L6-v2, for the pair network to compare."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._context.encoded import Encoded, Pieces, Wholes, resized, shares_by_text
from sklearn_sts._context.network import weighted_sums, window_offsets
from sklearn_sts._core.batching import equal_length_batches
from sklearn_sts._core.extras import require
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._hub.backends import ONNX_TOKENS_PER_BATCH, OnnxBackend, onnx_backend
from sklearn_sts._hub.model_folder import SETTINGS, Record, fingerprint, record_model, restore_model
from sklearn_sts._vectors.lookup import offsets_of
from sklearn_sts._vectors.pooling import Floats

# The pair network was trained on these very weights, so the revision is fixed.
REPOSITORY, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
ONNX_FILE = "onnx/model.onnx"
N_STATES = 384


def record_minilm() -> Record:
    """Fetch the model's files, and describe them."""
    require("onnxruntime")
    return record_model(REPOSITORY, (*SETTINGS, ONNX_FILE), REVISION, embed=False)


def _readable(character: str) -> str:
    """Name an emoji, as BERT would take all of them for one unknown word."""
    category = unicodedata.category(character)
    if category == "So":
        return f" {unicodedata.name(character, '')} "
    return "?" if category == "Cs" else character  # The tokenizers library refuses half an emoji.


class TokenStates:
    """Reads texts of any length with a BERT."""

    def __init__(self, backend: OnnxBackend) -> None:
        self._backend, tokenizer = backend, backend.tokenizer
        self.words = [tokenizer.id_to_token(row) for row in range(tokenizer.get_vocab_size())]
        self._ends = self.words.index("[CLS]"), self.words.index("[SEP]")
        self._is_english = np.array([word.isascii() and word[:2] != "##" for word in self.words])
        self._is_english[self.words.index("[UNK]")] = False

    @classmethod
    def open(cls, files: Record) -> "TokenStates":
        folder = restore_model(files)
        return cls(onnx_backend(folder, folder / ONNX_FILE, "float32", fingerprint(files)))

    def tokenize(self, texts: list[str]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """Return the ids of all the texts, and their offsets."""
        texts = [text if text.isascii() else "".join(map(_readable, text)) for text in texts]
        encodings = self._backend.tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        rows = [encoding.ids for encoding in encodings]
        ids = np.array([piece for row in rows for piece in row], dtype=np.int32)
        return ids, offsets_of([len(row) for row in rows])

    def states(self, ids: NDArray[np.int32], offsets: NDArray[np.int64]) -> Floats:
        """Return a row for each piece."""
        windows, states = window_offsets(offsets), np.empty((len(ids), N_STATES), np.float32)

        def fill(batch: NDArray[np.intp]) -> None:
            places = windows[batch, None] + np.arange(windows[batch[0] + 1] - windows[batch[0]])
            closed = np.pad(ids[places], [(0, 0), (1, 1)], constant_values=[(0, 0), self._ends])
            states[places] = self._backend.states(closed.astype(np.int64))[:, 1:-1]

        map_chunks(fill, equal_length_batches(np.diff(windows), ONNX_TOKENS_PER_BATCH))
        return states

    def encode_pieces(self, texts: list[str]) -> Encoded:
        """Read each text by itself."""
        ids, offsets = self.tokenize(texts)
        return self.encoded(ids, offsets, self.states(ids, offsets))

    def encoded(
        self, ids: NDArray[np.int32], offsets: NDArray[np.int64], states: Floats
    ) -> Encoded:
        """Add what follows from the states."""
        vectors = resized(weighted_sums(states, np.ones(len(ids), np.float32), offsets))
        known_shares = shares_by_text(self._is_english[ids], offsets)
        gates = np.full(len(ids), 1 / 8, np.float32)  # That brings a state to a length of about 1.
        return Encoded(
            Pieces(ids, states, states, gates), Wholes(vectors, vectors, known_shares), offsets
        )
