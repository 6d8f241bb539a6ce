"""What a small pretrained network makes of a pair, word by word."""

import functools
from typing import Any, Self

import numpy as np
from scipy.special import expit

from sklearn_sts._context.comparison import CONFLICTS, ENTAILS, SAYS_THE_SAME, judge, match
from sklearn_sts._context.model_files import load_comparison, load_network
from sklearn_sts._context.network import Network, steps, weighted_sums
from sklearn_sts._context.partners import COSINE, IMPORTANCE
from sklearn_sts._core.paths import StrPath
from sklearn_sts._features.base import Columns, FeatureWithWeights
from sklearn_sts._features.word_feature import side_names
from sklearn_sts._vectors.lookup import Tokens

_SYMMETRIC = ["cosine", "same", "conflict", "contradiction"]
_BY_SIDE = ["entails", "aligned", "known"]


class ContextAlignment(FeatureWithWeights):
    """Read both texts in context, line their words up, and judge which differences matter.

    A small network that ships with the package does the judging. It learned from entailment and
    paraphrase data, and from sentences edited to say the opposite, to swap roles or to change a
    number. It is for English, and has seen no similarity scores. The columns are:

    - ``cosine``: between the texts' vectors under ``ContextEncoder(spelling=0)``.
    - ``same``, ``conflict``: the log-odds that the texts say the same, and that they conflict.
    - ``contradiction``: from 0 to 1; high where the texts conflict although they look alike.

    The others come as ``_min`` and ``_max`` over the two texts:

    - ``entails``: the log-odds that the text implies the other.
    - ``aligned``: the mean cosine of its words with their partners, by their weight in context.
    - ``known``: the share of its word pieces that start a word of the table. It is low for
      codes and for other languages, where the other columns mean less.

    Parameters
    ----------
    model : str or path, default="builtin"
        "builtin", or a folder with the files that the scripts in ``resources`` build.
    directional : bool, default=False
        Give ``_first`` and ``_second`` in place of ``_min`` and ``_max``.

    Attributes
    ----------
    vectors_ : WordVectors
        The table under the networks, which is saved with the model.
    encoder_weights_, weights_ : dict of ndarray
        The weights of the network that reads, and of the one that judges. They are saved too.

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
        return True

    def column_names(self) -> list[str]:
        """Return the name of each output column."""
        return _SYMMETRIC + side_names(_BY_SIDE, self.directional)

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
        network = self.__dict__["_network"] = load_network(self.model)
        self.vectors_, self.encoder_weights_ = network.vectors, network.weights
        self.weights_ = load_comparison(self.model)
        return self

    @functools.cached_property
    def _network(self) -> Network:
        self._check_fitted("weights_")
        return Network(self.vectors_, self.encoder_weights_)

    def measure(self, texts: list[str]) -> Columns:
        """Return one row for each pair in a chunk of interleaved texts."""
        tokens = self._network.tokenize(texts)
        columns = np.empty((len(texts) // 2, len(_SYMMETRIC) + 2 * len(_BY_SIDE)))
        for rows in steps(tokens.offsets[::2]):
            columns[rows] = self._columns(tokens.of_texts(2 * rows.start, 2 * rows.stop))
        return columns

    def _columns(self, tokens: Tokens) -> Columns:
        matched = match(self._network, self.weights_, tokens)
        verdicts = judge(matched, self.weights_)
        both = (verdicts[0::2] + verdicts[1::2]) / 2
        contradiction = expit(both[:, CONFLICTS]) * np.maximum(matched.cosines, 0) ** 2

        importance = matched.facts[:, IMPORTANCE]
        terms = np.stack([matched.facts[:, COSINE], np.ones_like(importance)], axis=1)
        aligned, weight = weighted_sums(terms, importance.copy(), tokens.offsets).T
        known = self._network.known_shares(tokens)
        by_text = [verdicts[:, ENTAILS], aligned / (weight + 1e-9), known]
        sides = np.reshape(by_text, (len(_BY_SIDE), -1, 2))
        if not self.directional:
            sides.sort(axis=2)
        symmetric = [matched.cosines, both[:, SAYS_THE_SAME], both[:, CONFLICTS], contradiction]
        return np.hstack([np.transpose(symmetric), *sides])
