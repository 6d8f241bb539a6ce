"""Sentence vectors from a very small contextual network."""

import functools
import tempfile
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state, check_scalar

from sklearn_sts._context.encoded import resized
from sklearn_sts._context.model_files import load_network
from sklearn_sts._context.network import Network
from sklearn_sts._context.spelling import N_SPELLING_FEATURES, spelling_vectors
from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.progress import progress_bar
from sklearn_sts._core.threads import map_chunks, text_chunks
from sklearn_sts._encoders.base import Encoder
from sklearn_sts._vectors.pooling import Floats

# A few dozen sentences: enough work to be worth a thread, and little enough to share out evenly.
_CHARACTERS_PER_CHUNK = 6000
_MIN_TEXTS_TO_ADAPT = 100
# The network makes little of codes and other languages, so spelling takes over as more of a text's
# pieces are unknown. Both figures were chosen on translated sentences and product titles.
_UNKNOWN_FOR_FULL_DOUBT, _MEANING_LOST_TO_DOUBT = 0.5, 0.75


class ContextEncoder(Encoder):
    """Encode English texts with a small network that reads each word in its context.

    The network ships with the package, and runs without PyTorch. It reads through misspellings,
    and takes texts of any length. Vectors have length 1; a blank text gives zeros.

    Parameters
    ----------
    model : str or path, default="builtin"
        "builtin", or a folder with the files that the scripts in ``resources`` build.
    spelling : float, default=0.15
        The share of a cosine that rests on character n-grams, from 0 to 1. They tell names, codes
        and product titles apart, and work in any script, so their share grows for a text with
        words that the table lacks. At 0, vectors have 256 values in place of 512, and follow
        meaning alone.
    teacher : encoder, str or callable, default=None
        A transformer of flat texts, a sentence-transformers name, or a function from a list of
        texts to vectors. With one, `fit` adapts the network to give the teacher's similarities on
        your texts, which needs the ``neural`` extra. With None, `fit` learns nothing.
    max_epochs : int, default=6
        Passes over the teacher's vectors.
    learning_rate : float, default=1e-3
        The highest learning rate while adapting.
    random_state : int, RandomState or None, default=0
        Seeds the order of training.
    verbose : bool, default=True
        Show a progress bar during long training.

    Attributes
    ----------
    vectors_ : WordVectors
        The table under the network, which is saved with the model.
    weights_ : dict of ndarray
        The network's weights, which are saved too.
    spelling_ : float
        The share in use.
    n_features_out_ : int
        The length of each vector.

    See Also
    --------
    SIFTransformer : Ignores context, and is much faster still.
    PretrainedEncoder : Runs a full transformer, also for other languages.
    ContextAlignment : Compares two texts word by word on this network.

    Examples
    --------
    >>> from sklearn_sts import ContextEncoder
    >>> texts = ["I forgot my password.", "can't remember my pasword", "I forgot my umbrella."]
    >>> first, second, third = ContextEncoder().fit_transform(texts)
    >>> bool(first @ second > first @ third)
    True
    """

    def __init__(
        self,
        model: StrPath = "builtin",
        *,
        spelling: float = 0.15,
        teacher: Any = None,
        max_epochs: int = 6,
        learning_rate: float = 1e-3,
        random_state: int | np.random.RandomState | None = 0,
        verbose: bool = True,
    ) -> None:
        self.model = model
        self.spelling = spelling
        self.teacher = teacher
        self.max_epochs = max_epochs
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.verbose = verbose

    def fit_texts(self, texts: list[str], y: Any) -> None:
        """Load the network and, given a teacher, adapt it to the texts. `y` is ignored."""
        self.spelling_ = float(check_scalar(self.spelling, "spelling", Real, min_val=0, max_val=1))
        network = load_network(self.model)
        if self.teacher is not None:
            network = self._adapted(network, texts)
        self.vectors_, self.weights_ = network.vectors, network.weights
        self.__dict__["_network"] = network
        self.n_features_out_ = _n_features(network, self.spelling_)

    def _adapted(self, network: Network, texts: list[str]) -> Network:
        from sklearn_sts._encoders.context_training import Lessons, train_network
        from sklearn_sts._encoders.teachers import Spool, as_function, best_rotation

        check_scalar(self.max_epochs, "max_epochs", Integral, min_val=1)
        check_scalar(
            self.learning_rate, "learning_rate", Real, min_val=0, include_boundaries="neither"
        )
        texts = list(dict.fromkeys(filter(str.strip, texts)))
        if len(texts) < _MIN_TEXTS_TO_ADAPT:
            raise ValueError(
                f"Adapting to a teacher needs at least {_MIN_TEXTS_TO_ADAPT} distinct texts, "
                f"got {len(texts)}."
            )
        with (
            tempfile.TemporaryFile() as file,
            progress_bar("Teaching", total=len(texts), unit="text", show=self.verbose) as bar,
        ):
            taught = Spool(as_function(self.teacher, texts), texts, file, bar)
            # The teacher's space is turned to fit ours, so that only real differences are learned.
            products = taught.products_with(lambda rows: _unit_vectors(network, texts[rows], 0))
            targets = taught.projected(best_rotation(products))
        weights = train_network(
            network,
            Lessons(texts, np.arange(len(texts)), targets),
            max_epochs=self.max_epochs,
            learning_rate=self.learning_rate,
            rng=np.random.default_rng(check_random_state(self.random_state).randint(2**31)),
            verbose=self.verbose,
        )
        return Network(network.vectors, weights)

    @functools.cached_property
    def _network(self) -> Network:
        return Network(self.vectors_, self.weights_)

    def encode_texts(self, texts: list[str]) -> Floats:
        """Return one vector for each text."""
        return _unit_vectors(self._network, texts, self.spelling_)


def _n_features(network: Network, spelling: float) -> int:
    return network.vectors.n_features + (N_SPELLING_FEATURES if spelling else 0)


def _unit_vectors(network: Network, texts: list[str], spelling: float) -> Floats:
    out = np.empty((len(texts), _n_features(network, spelling)), dtype=np.float32)

    def fill(rows: slice) -> None:
        tokens = network.tokenize(texts[rows])
        if not spelling:
            out[rows] = resized(network.encode(tokens), 1)
            return
        doubt = np.minimum((1 - network.known_shares(tokens)) / _UNKNOWN_FOR_FULL_DOUBT, 1)
        meaning = (1 - spelling) * (1 - _MEANING_LOST_TO_DOUBT * doubt)
        parts = [
            resized(network.encode(tokens), np.sqrt(meaning)),
            resized(spelling_vectors(texts[rows], network.weights), np.sqrt(1 - meaning)),
        ]
        # A text of punctuation alone has no spelling, so the whole is scaled once more.
        resized(np.concatenate(parts, axis=1, out=out[rows]), 1)

    map_chunks(fill, text_chunks(texts, characters=_CHARACTERS_PER_CHUNK), uses_blas=True)
    return out
