"""The networks of the CNN, InferSent and skip-thoughts."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils import rnn

from sklearn_sts._neural.convolution import MaxConvolution

# A GRU then keeps 95% of its state at each word, which suits the length of a sentence.
_UPDATE_BIAS = 3.0
# Long enough for a few hundred steps to tell likely words from unlikely ones.
_OUTPUT_LENGTH = 4.0
# Predicting neighbours rewards only what they share, such as who a story is about. Left to that, a
# small encoder forgets the rest of a sentence, so its cosines are held near those of the words.
_DRIFT_WEIGHT = 200.0


class PairNetwork(nn.Module):
    """A linear head on convolved texts and ready-made pair features."""

    def __init__(
        self,
        architecture: str,
        n_inputs: int,
        widths: Sequence[int],
        n_channels: int,
        n_features: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.architecture = architecture
        n_filters = len(widths) * n_channels
        if architecture == "stacked":  # One pass reads both texts' words side by side.
            n_inputs, n_pooled = 2 * n_inputs, n_filters
        else:
            n_pooled = 2 * n_filters
        self.convolution = MaxConvolution(n_inputs, widths, n_channels)
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(n_pooled + n_features, 1)

    def embed(self, words: Tensor, lengths: Tensor) -> Tensor:
        return self.convolution(words, lengths)

    def forward(self, words: Tensor, lengths: Tensor, features: Tensor) -> Tensor:
        """Map words (n, 2, length, d) to scores (n,)."""
        if self.architecture == "stacked":
            pooled = self.embed(torch.cat(words.unbind(dim=1), dim=2), lengths.amax(dim=1))
        else:
            vectors = self.embed(words.flatten(0, 1), lengths.flatten())
            first, second = vectors[0::2], vectors[1::2]
            if self.architecture == "compare":
                first, second = (first - second).abs(), first * second
            pooled = torch.cat([first, second], dim=1)
        with torch.autocast(words.device.type, enabled=False):
            return self.head(torch.cat([self.dropout(pooled), features], dim=1))[:, 0]


def _pack(words: Tensor, lengths: Tensor) -> rnn.PackedSequence:
    # An empty text is read as one padding vector.
    return rnn.pack_padded_sequence(
        words, lengths.clamp(min=1).cpu(), batch_first=True, enforce_sorted=False
    )


def _zero_if_empty(vectors: Tensor, lengths: Tensor) -> Tensor:
    return vectors * (lengths[:, None] > 0)


class InferSent(nn.Module):
    """A BiLSTM with max pooling, under the published parameter names, and an entailment head."""

    def __init__(self, n_inputs: int, hidden_size: int, n_classes: int) -> None:
        super().__init__()
        self.enc_lstm = nn.LSTM(n_inputs, hidden_size, bidirectional=True, batch_first=True)
        if n_classes:
            self.classifier = nn.Sequential(
                nn.Linear(8 * hidden_size, 512), nn.Tanh(), nn.Linear(512, n_classes)
            )

    def embed(self, words: Tensor, lengths: Tensor) -> Tensor:
        states, _ = self.enc_lstm(_pack(words, lengths))
        padded, _ = rnn.pad_packed_sequence(states, padding_value=-math.inf)
        return _zero_if_empty(padded.amax(dim=0), lengths)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """Map pairs (n, 2, length, d) to class scores."""
        vectors = self.embed(words.flatten(0, 1), lengths.flatten())
        u, v = vectors[0::2], vectors[1::2]
        return self.classifier(torch.cat([u, v, (u - v).abs(), u * v], dim=1))


def _start_with_long_memory(cell: nn.GRU) -> None:
    """Nearly shut the update gates. Half open, they leave only the last words in the last state."""
    for name, parameter in cell.named_parameters():
        if name.startswith("bias_hh"):
            _reset, update, _new = parameter.chunk(3)
            nn.init.constant_(update, _UPDATE_BIAS)


class SkipThoughts(nn.Module):
    """GRU encoders of `hidden_size` outputs each, and decoders for the neighbouring sentences."""

    def __init__(
        self, n_inputs: int, hidden_size: int, kinds: list[str], n_output_words: int
    ) -> None:
        super().__init__()
        self.encoders = nn.ModuleDict()
        for kind in kinds:
            is_bi = kind == "bi"
            size = hidden_size // 2 if is_bi else hidden_size
            self.encoders[kind] = nn.GRU(n_inputs, size, bidirectional=is_bi, batch_first=True)
        if n_output_words:
            # One start state per direction tells the shared decoder which neighbour to write.
            self.start = nn.Linear(len(kinds) * hidden_size, 2 * hidden_size)
            self.decoder = nn.GRU(n_inputs, hidden_size, batch_first=True)
            # Words are scored through their own vectors, so that rare ones learn from their like.
            self.register_buffer("output_words", torch.zeros(n_output_words, n_inputs))
            self.output = nn.Linear(hidden_size, n_inputs, bias=False)
            self.topic = nn.Linear(len(kinds) * hidden_size, n_inputs, bias=False)
            self.word_bias = nn.Parameter(torch.zeros(n_output_words))
            for encoder in self.encoders.values():
                _start_with_long_memory(encoder)

    def set_output_words(self, vectors: Tensor) -> "SkipThoughts":
        """Give the decoder the vector of each word that it can write."""
        self.output_words = _OUTPUT_LENGTH * nn.functional.normalize(vectors, dim=1)
        return self

    def _last_states(self, words: Tensor, lengths: Tensor) -> list[Tensor]:
        # The published encoders each have a table of their own; these lie side by side.
        n_inputs = next(iter(self.encoders.values())).input_size
        tables = words.split(n_inputs, dim=2)
        if len(tables) == 1:
            tables *= len(self.encoders)
        states = []
        for encoder, table in zip(self.encoders.values(), tables, strict=True):
            _, by_direction = encoder(_pack(table, lengths))
            states.append(torch.cat(by_direction.unbind(), dim=1))
        return states

    def embed(self, words: Tensor, lengths: Tensor) -> Tensor:
        states = self._last_states(words, lengths)
        units = [nn.functional.normalize(state.float(), dim=1) for state in states]
        return _zero_if_empty(torch.cat(units, dim=1), lengths)

    def forward(self, words: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Given consecutive sentences (n, 2, length, d), score each one's words from the other.

        Also return how far the sentences' cosines lie from those of their summed words.
        """
        words, lengths = words.flatten(0, 1), lengths.flatten()
        thoughts = torch.cat(self._last_states(words, lengths), dim=1)
        starts = self.start(thoughts).tanh()
        # The axes become: pair, sentence, neighbour to write (previous, next), state.
        starts = starts.reshape(-1, 2, 2, starts.shape[1] // 2)
        from_other = torch.stack([starts[:, 1, 0], starts[:, 0, 1]], dim=1).flatten(0, 1)
        previous_words = nn.functional.pad(words[:, :-1], (0, 0, 1, 0))
        states, _ = self.decoder(previous_words, from_other[None].to(words.dtype))
        is_word = torch.arange(words.shape[1], device=words.device) < lengths.clamp(min=1)[:, None]
        # The other sentence also has a say in every word, or the decoder learns to do without it.
        topics = self.topic(thoughts.unflatten(0, (-1, 2)).flip(1).flatten(0, 1))
        leanings = topics @ self.output_words.T + self.word_bias
        by_context = states[is_word] @ (self.output_words @ self.output.weight).T
        scores = by_context + leanings.repeat_interleave(is_word.sum(dim=1), dim=0)
        with torch.autocast(words.device.type, enabled=False):
            return scores, (_cosines(thoughts) - _cosines(words.sum(dim=1))).square().mean()


def _cosines(vectors: Tensor) -> Tensor:
    units = nn.functional.normalize(vectors.float(), dim=1)
    return units @ units.T


class SkipThoughtLoss(nn.Module):
    def forward(self, output: tuple[Tensor, Tensor], classes: Tensor) -> Tensor:
        scores, drift = output
        return nn.functional.cross_entropy(scores, classes) + _DRIFT_WEIGHT * drift
