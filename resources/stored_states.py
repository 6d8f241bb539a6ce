"""MiniLM's token states for all the training texts, computed once and held in 8 bits."""

import numpy as np

from resources.cache import ROWS_PER_FILE, stored
from sklearn_sts._context.encoded import Encoded
from sklearn_sts._core.batching import spans
from sklearn_sts._hub.backends import OnnxBackend
from sklearn_sts._hub.model_folder import SETTINGS, model_folder
from sklearn_sts._hub.token_states import N_STATES, REPOSITORY, REVISION, TokenStates
from sklearn_sts._text.folding import ranges
from sklearn_sts._text.reader import with_plain_numbers
from sklearn_sts._vectors.arrays import quantized
from sklearn_sts._vectors.lookup import offsets_of

# This copy of the weights is over twice as fast, and its noise does the network no harm.
ONNX_FILE = "onnx/model_quantized.onnx"


def _plain(texts: list[str]) -> list[str]:
    chunks = (with_plain_numbers(texts[rows])[0] for rows in spans(0, len(texts), ROWS_PER_FILE))
    return list(dict.fromkeys(text for chunk in chunks for text in chunk))


class StoredStates(TokenStates):
    """Reads only the texts that it was made with."""

    def __init__(self, texts: list[str]) -> None:
        folder = model_folder(REPOSITORY, (*SETTINGS, ONNX_FILE), REVISION)
        super().__init__(OnnxBackend(folder, folder / ONNX_FILE, "int8"))
        plain = _plain(texts)
        self._rows = {text: row for row, text in enumerate(plain)}
        self.ids, self._offsets = self.tokenize(plain)
        self._states = np.empty((len(self.ids), N_STATES), dtype=np.int8)
        self._scales = np.empty(len(self.ids), dtype=np.float32)
        for rows in spans(0, len(plain), ROWS_PER_FILE):
            places = slice(self._offsets[rows.start], self._offsets[rows.stop])
            self._states[places], self._scales[places] = stored(
                "states",
                [REVISION, ONNX_FILE, plain[rows], self.ids[places].tolist()],
                lambda some=plain[rows]: quantized(self.states(*self.tokenize(some))),
            )
            print(f"states: {rows.stop:,} of {len(plain):,}", flush=True)

    def ids_of(self, texts: list[str]) -> np.ndarray:
        """Return the pieces of the distinct ones among the first texts that it was made with."""
        return self.ids[: self._offsets[len(_plain(texts))]]

    def encode_pieces(self, texts: list[str]) -> Encoded:
        rows = np.array([self._rows[text] for text in texts])
        starts, ends = self._offsets[rows], self._offsets[rows + 1]
        places = ranges(starts, ends)
        states = self._states[places] * self._scales[places, None]
        return self.encoded(self.ids[places], offsets_of(ends - starts), states)
