"""What a small pretrained network makes of a pair, word by word."""

import functools
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from sklearn_sts._context.comparison import KNOWN, gives_score, judge, match, read_pairs
from sklearn_sts._context.encoded import PieceEncoder
from sklearn_sts._context.model_files import CONTEXT_FILE, load_comparison, load_network
from sklearn_sts._context.network import Network, steps
from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._features.base import Columns, FeatureWithWeights
from sklearn_sts._features.word_feature import side_names
from sklearn_sts._text.hashing import hash_in_order
from sklearn_sts._text.reader import read
from sklearn_sts._vectors.lookup import offsets_of

_SYMMETRIC = ["cosine", "same", "conflict", "contradiction"]
_BY_SIDE = ["entails", "aligned", "known"]
# The most for texts that differ: still short of 5 when it is shown to one decimal.
_MOST_IF_UNEQUAL = 4.9


def has_pair_network(model: StrPath) -> bool:
    """Tell the models that we train from cross-encoders."""
    return model in ("builtin", "minilm") or (Path(model).expanduser() / CONTEXT_FILE).is_file()


class ContextAlignment(FeatureWithWeights):
    """Read both texts in context, line their words up, and judge which differences matter.

    A small network that ships with the package does the judging. It is for English. It learned
    from a cross-encoder that was fitted on STS Benchmark train, from entailment and paraphrase
    data, and from sentences edited to say the opposite, to swap roles or to change a figure.
    Numbers, amounts and dates count by their value. The first columns are:

    - ``cosine``: between the texts' vectors, which for "builtin" are those of
      ``ContextEncoder(spelling=0)``.
    - ``same``, ``conflict``: the log-odds that the texts say the same, and that they conflict.
    - ``contradiction``: from 0 to 1; high where the texts conflict although they look alike.

    The next come as ``_min`` and ``_max`` over the two texts:

    - ``entails``: the log-odds that the text implies the other.
    - ``aligned``: the mean cosine of its words with their partners, by their weight in context.
    - ``known``: the share of its word pieces that start a word of the table. It is low for
      codes and for other languages, where the other columns mean less.

    The last is ``score``, which is what `similarity` gives.

    Parameters
    ----------
    model : str or path, default="builtin"
        "builtin"; "minilm", which reads with all-MiniLM-L6-v2 and needs the ``pretrained`` extra;
        or a folder with the files that the scripts in ``resources`` build. Any other name or
        folder is a cross-encoder, which needs the ``transformers`` extra and gives ``score`` alone.
    directional : bool, default=False
        Give ``_first`` and ``_second`` in place of ``_min`` and ``_max``.

    Attributes
    ----------
    weights_ : dict of ndarray
        The weights of the network that judges or, for a cross-encoder, its scale.
    vectors_ : WordVectors
        For "builtin", the table under the networks, which is saved with the model.
    encoder_weights_ : dict of ndarray
        For "builtin", the weights of the network that reads. They are saved too.
    files_ : dict
        For "minilm", the transformer's name, revision and file checksums.
    cross_encoder_ : CrossEncoderScore
        For a cross-encoder, the fitted feature.

    See Also
    --------
    ContextEncoder : The network that reads each text.
    VectorAlignment : Aligns words without their context, and is much faster.

    Examples
    --------
    >>> from sklearn_sts import ContextAlignment
    >>> pairs = [("The door is open.", "The door is not open."), ("It is big.", "It is large.")]
    >>> columns = ContextAlignment().set_output(transform="pandas").fit_transform(pairs)
    >>> (columns["conflict"] > 0).tolist()
    [True, False]
    """

    def __init__(self, model: StrPath = "builtin", *, directional: bool = False) -> None:
        self.model = model
        self.directional = directional

    @property
    def thread_safe(self) -> bool:
        return not hasattr(self, "cross_encoder_")

    def column_names(self) -> list[str]:
        """Return the name of each output column."""
        names = _SYMMETRIC + side_names(_BY_SIDE, self.directional)
        if not hasattr(self, "weights_"):
            return [*names, "score"] if has_pair_network(self.model) else ["score"]
        if hasattr(self, "cross_encoder_"):
            return ["score"]
        return [*names, "score"] if gives_score(self.weights_) else names

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the pairs, and load the networks.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs. Nothing is learned from them.
        y : None, default=None
            Ignored.

        Returns
        -------
        self
            The fitted feature.
        """
        super().fit(X, y)
        if self.model == "minilm":
            from sklearn_sts._hub.token_states import record_minilm

            self.files_, self.weights_ = record_minilm(), load_comparison(self.model)
        elif has_pair_network(self.model):
            network = self.__dict__["_encoder"] = load_network(self.model)
            self.vectors_, self.encoder_weights_ = network.vectors, network.weights
            self.weights_ = load_comparison(self.model)
        else:
            from sklearn_sts._features.cross_encoder import CrossEncoderScore
            from sklearn_sts._features.cross_encoder_scale import outputs_on_the_scale

            model = CrossEncoderScore(self.model, directional=False, verbose=False)
            self.cross_encoder_ = model.set_output(transform="default").fit([("", "")])
            self.weights_ = {"scale": outputs_on_the_scale(model)}
        return self

    @functools.cached_property
    def _encoder(self) -> PieceEncoder:
        if not hasattr(self, "files_"):
            return Network(self.vectors_, self.encoder_weights_)
        from sklearn_sts._hub.token_states import TokenStates

        return TokenStates.open(self.files_)

    def measure(self, texts: list[str]) -> Columns:
        """Return one row for each pair in a chunk of interleaved texts."""
        self._check_fitted("weights_")
        if not texts:
            return np.empty((0, len(self.column_names())))
        if hasattr(self, "cross_encoder_"):
            outputs = self.cross_encoder_.transform(np.array(texts, dtype=object).reshape(-1, 2))
            columns = np.interp(outputs, *self.weights_["scale"])
        else:
            columns = self._columns(texts)
            if not gives_score(self.weights_):
                return columns
        columns[:, -1] = _settled(columns[:, -1], texts)
        return columns

    def _columns(self, texts: list[str]) -> Columns:
        pairs = read_pairs(self._encoder, texts, as_typed=not gives_score(self.weights_))

        def judge_some(rows: slice) -> Columns:
            matched = match(pairs, self.weights_, slice(2 * rows.start, 2 * rows.stop))
            return np.hstack([matched.text_facts[:, : KNOWN + 1], judge(matched, self.weights_)])

        # A blank pair has a row to write too.
        sizes = np.diff(pairs.encoded.offsets)[pairs.texts] + 1
        by_text = map_chunks(judge_some, list(steps(offsets_of(sizes)[::2])), uses_blas=True)
        by_side = np.vstack(by_text, dtype=float).T.reshape(-1, len(texts) // 2, 2)
        cosines, aligned, known, entails, conflict, same, *score = by_side
        sides = np.array([entails, aligned, known])
        if not self.directional:
            sides.sort(axis=2)
        cosines, same, conflict, *score = np.mean([cosines, same, conflict, *score], axis=2)
        contradiction = expit(conflict) * np.maximum(cosines, 0) ** 2
        return np.column_stack([cosines, same, conflict, contradiction, *sides, *score])


def _settled(scores: NDArray[np.float64], texts: list[str]) -> NDArray[np.float64]:
    """Give blank texts the bottom of the scale, and keep its top for texts of equal words."""
    words = read(texts)
    first, second = hash_in_order(words.hashes[:, None], words.offsets).reshape(-1, 2).T
    scores = np.where(first == second, 5, scores.clip(0, _MOST_IF_UNEQUAL))
    return np.where((first == 0) | (second == 0), 0, scores)
