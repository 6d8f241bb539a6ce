"""The plain scikit-learn estimator around a skorch net."""

import copy
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state, check_scalar

from sklearn_sts._core.batching import spans
from sklearn_sts._core.devices import usable_device
from sklearn_sts._core.estimator import Estimator
from sklearn_sts._core.extras import require
from sklearn_sts._core.progress import progress_bar
from sklearn_sts._core.validation import check_choice
from sklearn_sts._neural.batches import (
    MAX_TOKENS_PER_BATCH,
    Batch,
    Examples,
    Inputs,
    length_batches,
)

# Fewer rows than this would choose the best epoch by chance.
_MIN_VALIDATION_ROWS = 10
# The usual bound for recurrent networks, whose gradients can explode.
_MAX_GRADIENT_NORM = 5.0
_ROWS_PER_INFERENCE_BATCH = 512
# Rows are prepared and sorted by length this many at a time, so that memory stays bounded.
_ROWS_PER_BLOCK = 16_384


def _optimizer_options(name: str) -> dict[str, Any]:
    optim = require("torch").optim
    options = {
        "adam": {"optimizer": optim.Adam, "optimizer__fused": True},
        "adagrad": {"optimizer": optim.Adagrad},
        # Graves's variant, as in the published Story Cloze ranker.
        "rmsprop": {
            "optimizer": optim.RMSprop,
            "optimizer__alpha": 0.95,
            "optimizer__momentum": 0.9,
            "optimizer__centered": True,
            "optimizer__eps": 1e-4,
        },
    }
    check_choice(name, "optimizer", options)
    return options[name]


def infer(network: Any, method: str, inputs: dict[str, NDArray[Any]]) -> NDArray[np.float32]:
    """Run one of a network's methods on NumPy inputs."""
    torch, like = require("torch"), next(network.parameters())
    tensors = {
        name: torch.from_numpy(value).to(
            like.device, like.dtype if value.dtype.kind == "f" else None
        )
        for name, value in inputs.items()
    }
    with torch.no_grad():
        return np.asarray(getattr(network, method)(**tensors).float().cpu().numpy())


class NeuralEstimator(Estimator, ABC):
    """Builds its net in `fit`, and keeps only NumPy weights, which load on any machine."""

    _max_tokens_per_batch = MAX_TOKENS_PER_BATCH
    optimizer = "adam"
    learning_rate: float
    max_epochs: int
    batch_size: int
    patience: int | None
    validation_fraction: float
    callbacks: Any
    precision: str
    device: str
    random_state: int | np.random.RandomState | None
    verbose: bool

    @abstractmethod
    def _make_network(self) -> Any:
        """Build the untrained module from fitted attributes."""

    def _start_training(self) -> np.random.Generator:
        """Check the shared parameters, and return the source of all randomness in this fit."""
        require("torch")
        require("skorch")
        check_scalar(
            self.learning_rate, "learning_rate", Real, min_val=0, include_boundaries="neither"
        )
        check_scalar(self.max_epochs, "max_epochs", Integral, min_val=0)
        check_scalar(self.batch_size, "batch_size", Integral, min_val=1)
        check_scalar(
            self.validation_fraction,
            "validation_fraction",
            Real,
            min_val=0,
            max_val=1,
            include_boundaries="left",
        )
        if self.patience is not None:
            check_scalar(self.patience, "patience", Integral, min_val=1)
        check_choice(self.precision, "precision", ["auto", "float32", "bfloat16"])
        if str(self.device) not in (usable_device(self.device), "auto"):
            raise ValueError(f"device={self.device!r} is not available on this machine.")
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31))

    def _can_autocast(self, network: Any) -> bool:
        """Tell whether the network can mix bfloat16 with its float32 weights, as training does."""
        return True

    def _hold_out(
        self, examples: Examples, rng: np.random.Generator
    ) -> tuple[Examples, Examples | None]:
        n_held = int(self.validation_fraction * len(examples.rows))
        if n_held < _MIN_VALIDATION_ROWS:
            return examples, None
        rows = rng.permutation(examples.rows)
        return examples._replace(rows=rows[n_held:]), examples._replace(rows=np.sort(rows[:n_held]))

    def _batches(self, examples: Examples, rng: np.random.Generator | None) -> Iterator[Batch]:
        """Serve one epoch: shuffled for training, or in a fixed order without `rng`."""
        for rows in length_batches(
            examples.rows, examples.lengths, self.batch_size, rng, self._max_tokens_per_batch
        ):
            yield examples.batch_of(rows, rng)

    def _train(
        self,
        train: Examples,
        valid: Examples | None,
        criterion: Any,
        rng: np.random.Generator,
        *,
        classifies: bool = False,
        network: Any = None,
        own_callbacks: Sequence[Any] = (),
    ) -> None:
        """Train `network`, or else from `weights_` or from scratch; set `weights_`, `history_`."""
        from skorch import callbacks, helper

        from sklearn_sts._neural import training

        chosen = [
            callbacks.GradientNormClipping(_MAX_GRADIENT_NORM),
            training.Progress(type(self).__name__, self.verbose),
            callbacks.PassthroughScoring("valid_accuracy", lower_is_better=False),
            *own_callbacks,
            *copy.deepcopy(list(self.callbacks or [])),
        ]
        split = None
        if valid is not None and self.max_epochs:
            split = helper.predefined_split(
                training.Batches(len(valid.rows), lambda: self._batches(valid, None))
            )
            stopping = callbacks.EarlyStopping(
                "valid_accuracy" if classifies else "valid_loss",
                patience=self.patience or self.max_epochs + 1,
                threshold=0,
                threshold_mode="abs",
                lower_is_better=not classifies,
                load_best=True,
            )
            chosen.append(stopping)
        if network is None:
            network = self._restore_network if hasattr(self, "weights_") else self._make_network
        device = usable_device(self.device)
        is_fast = self.precision == "auto" and training.has_fast_bfloat16(device)
        net = training.Net(
            network,
            criterion,
            lr=self.learning_rate,
            max_epochs=self.max_epochs,
            train_split=split,
            callbacks=chosen,
            device=device,
            verbose=0,
            bfloat16=(is_fast or self.precision == "bfloat16") and self._can_autocast(network),
            classifies=classifies,
            **_optimizer_options(self.optimizer),
        )
        with training.seeded(int(rng.integers(2**31)), device):
            net.initialize().train_to_end(
                training.Batches(len(train.rows), lambda: self._batches(train, rng))
            )
        self.weights_: dict[str, NDArray[np.float32]] = {
            name: tensor.cpu().numpy().copy() for name, tensor in net.module_.state_dict().items()
        }
        self.history_ = [
            {
                key: np.asarray(value).tolist()
                for key, value in epoch.items()
                if key != "batches" and not key.endswith("_best")
            }
            for epoch in net.history
        ]
        self.__dict__.pop("_network", None)

    def _restore_network(self) -> Any:
        # The meta device skips the random initialisation, and so leaves the generator alone.
        with require("torch").device("meta"):
            network = self._make_network()
        return self._with_weights(network)

    def _with_weights(self, network: Any) -> Any:
        torch = require("torch")
        network.load_state_dict(
            {name: torch.tensor(value) for name, value in self.weights_.items()}, assign=True
        )
        return network

    @functools.cached_property
    def _network(self) -> Any:
        dtype = getattr(require("torch"), "bfloat16" if self.precision == "bfloat16" else "float32")
        return self._restore_network().to(usable_device(self.device), dtype).eval()

    def _infer_rows(
        self, method: str, prepare: Callable[[slice], Inputs], out: NDArray[Any]
    ) -> NDArray[Any]:
        """Fill `out` with a method's result for each row; `prepare` reads one block of rows."""
        name = type(self).__name__
        with progress_bar(name, total=len(out), unit="row", show=self.verbose) as bar:
            for block in spans(0, len(out), _ROWS_PER_BLOCK):
                inputs = prepare(block)
                for rows in length_batches(
                    np.arange(len(inputs.lengths)),
                    inputs.lengths,
                    _ROWS_PER_INFERENCE_BATCH,
                    rng=None,
                    max_tokens=self._max_tokens_per_batch,
                ):
                    out[block.start + rows] = infer(self._network, method, inputs.of(rows))
                    bar.update(len(rows))
        return out

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "weights_")
