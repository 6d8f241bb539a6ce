"""What the estimators that fine-tune a pretrained encoder share.

Their rows are arrays of shape (n, m, 2): the m pairs of texts that the model reads for each.
"""

import functools
import itertools
import json
import warnings
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_scalar

from sklearn_sts._core.devices import usable_device
from sklearn_sts._core.extras import require
from sklearn_sts._core.model_settings import model_modules, model_settings
from sklearn_sts._core.paths import StrPath
from sklearn_sts._hub.model_folder import check_tokenizer, model_folder, torch_patterns
from sklearn_sts._neural.base import NeuralEstimator, infer
from sklearn_sts._neural.batches import Batch, Examples, Inputs, Rows
from sklearn_sts._neural.pair_tokens import PairTokenizer

# Small, and trained on entailment alone, so that it has seen no STS, MRPC or story labels.
DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
# Ample for the few numbers that adapt the head, at the cost of a few training steps.
_ROWS_TO_ADAPT_HEAD = 128
# Saved models depend on this pair. It is past the 128 tokens that ModernBERT's local layers see.
_PROBE = (
    "The ferry left at 7:30, and the cat did not follow it. " * 6,
    "A dog buys two maps in the market, but finds no bread there! " * 6,
)
# Some layers compute in float32 whatever their weights are, and processors round differently.
_PROBE_TOLERANCE = 2e-5


def _load_tokenizer(folder: Path) -> Any:
    """Load a tokeniser, and refuse one that cannot give the model pairs in batches."""
    tokenizer = require("transformers").AutoTokenizer.from_pretrained(
        folder, trust_remote_code=False
    )
    check_tokenizer(tokenizer, folder)
    if not tokenizer.is_fast or tokenizer.pad_token_id is None:
        fault = "has a padding token, and runs on the tokenizers library"
    elif (0, 1) in itertools.pairwise(tokenizer("a", "b").sequence_ids()):
        fault = "puts a separator between two texts, as those of BERT and RoBERTa do"
    else:
        return tokenizer
    raise ValueError(f"{folder} cannot be fine-tuned here: that takes a tokeniser that {fault}.")


def _load_transformer(folder: Path) -> Any:
    """Load a sequence classifier, and refuse one whose encoder is not all in its files."""
    transformers = require("transformers")
    # The library's own report is mostly of the head, which is about to be trained anyway.
    logging = transformers.utils.logging
    verbosity, showed_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        transformer, report = transformers.AutoModelForSequenceClassification.from_pretrained(
            folder, trust_remote_code=False, output_loading_info=True
        )
    finally:
        logging.set_verbosity(verbosity)
        if showed_bars:
            logging.enable_progress_bar()
    for name in sorted(report["missing_keys"]):
        if name.startswith(f"{transformer.base_model_prefix}.") and ".pooler." not in name:
            raise ValueError(f"The weights in {folder} lack {name}, which its config.json needs.")
    return transformer


@dataclass(eq=False, repr=False)
class FineTunedEstimator(NeuralEstimator):
    """Fine-tunes a Hub or local model, and keeps all of it as plain values."""

    # Training the default model takes under 1 MB a token, so this keeps a batch to a few GB.
    _max_tokens_per_batch = 4096
    # Whether a row's pairs are averaged, or are rivals to choose among.
    _averages_pairs = True

    model: StrPath = DEFAULT_MODEL
    _: KW_ONLY
    truncate: bool = False
    n_frozen_layers: int = 0
    revision: str | None = None
    learning_rate: float = 5e-5
    max_epochs: int = 3
    batch_size: int = 16
    validation_fraction: float = 0.0
    patience: int | None = 2
    callbacks: Any = None
    precision: str = "auto"
    device: str = "auto"
    random_state: int | np.random.RandomState | None = 0
    verbose: bool = True

    def _load_pretrained(self, rng: np.random.Generator) -> Any:
        """Return the network to tune, and set `config_` and `tokenizer_`."""
        from sklearn_sts._neural.training import seeded
        from sklearn_sts._neural.transformer import PairReader

        check_scalar(self.n_frozen_layers, "n_frozen_layers", Integral, min_val=0)
        folder = model_folder(self.model, torch_patterns(self.model, self.revision), self.revision)
        if not (folder / "config.json").exists():
            raise ValueError(f"{self.model} is not a transformer: it has no config.json.")
        is_cross_encoder = model_settings(folder).get("model_type") == "CrossEncoder"
        if is_cross_encoder and (steps := list(model_modules(folder))[1:]):
            raise ValueError(
                f"{self.model} cannot be fine-tuned here: it scores with the steps {steps}, which "
                "would be lost. Use it as it is with CrossEncoderScore, or choose another model."
            )
        tokenizer = _load_tokenizer(folder)
        with seeded(int(rng.integers(2**31))):  # A model with no head gets a random one.
            transformer = _load_transformer(folder)
        network = PairReader(transformer, averages=self._averages_pairs)
        network.freeze(self.n_frozen_layers)
        self.config_ = json.loads(transformer.config.to_json_string(use_diff=False))
        # A tokeniser with no stated limit reports 10**30.
        limits = [tokenizer.model_max_length, network.n_positions(), np.iinfo(np.int32).max]
        self.tokenizer_: dict[str, Any] = {
            "definition": tokenizer.backend_tokenizer.to_str(),
            "pad_id": tokenizer.pad_token_id,
            "has_types": "token_type_ids" in tokenizer.model_input_names,
            "max_tokens": int(min(limit for limit in limits if limit is not None)),
        }
        return network.to(usable_device(self.device))

    def _make_network(self) -> Any:
        transformers = require("transformers")
        from sklearn_sts._neural.transformer import PairReader

        config = transformers.AutoConfig.for_model(**self.config_)
        transformer = transformers.AutoModelForSequenceClassification.from_config(config)
        network = PairReader(transformer, averages=self._averages_pairs)
        network.replace_head(self.n_outputs_)
        return network

    def _restore_network(self) -> Any:
        from sklearn_sts._neural.training import seeded

        # Transformers compute some buffers as they are built, which rules out the meta device.
        with seeded(0):
            network = self._with_weights(self._make_network())
        installed, saved = require("transformers").__version__, self.config_["transformers_version"]
        remedy = f"It was saved with transformers {saved}, and this is {installed}."
        if not hasattr(self, "probe_"):
            if int(installed.split(".")[0]) < int(saved.split(".")[0]):
                warnings.warn(f"This model may predict otherwise here. {remedy}", stacklevel=1)
        elif not np.allclose(self._exact_probe(network), self.probe_, atol=_PROBE_TOLERANCE):
            raise ValueError(
                f"This model does not give the outputs that it gave when it was fitted. {remedy} "
                "Install that release, or fit it again."
            )
        return network

    def _read_probe(self, network: Any) -> NDArray[np.float32]:
        rows = np.array([[_PROBE]], dtype=object)
        return infer(network.eval(), "forward", self._tokenizer.inputs(rows, truncate=True))

    def _exact_probe(self, network: Any) -> NDArray[np.float32]:
        """Return the outputs for one fixed pair, which tell if a network was rebuilt as it was."""
        outputs = self._read_probe(network.cpu().double())
        network.float()
        return outputs

    def _can_autocast(self, network: Any) -> bool:
        torch = require("torch")
        try:
            with torch.autocast(torch.device(usable_device(self.device)).type, torch.bfloat16):
                self._read_probe(network)
        except RuntimeError:  # The first DeBERTa, for one, overflows.
            return False
        return True

    @functools.cached_property
    def _tokenizer(self) -> PairTokenizer:
        return PairTokenizer(**self.tokenizer_)

    def _examples(
        self, rows: NDArray[np.object_], targets: NDArray[Any], weights: NDArray[np.float64]
    ) -> Examples:
        """Serve the rows that have any weight, with float targets or the places of labels."""
        counted = np.flatnonzero(weights)
        scaled = (weights / weights[counted].mean()).astype(np.float32)

        def batch_of(chosen: Rows, rng: np.random.Generator | None) -> Batch:
            pairs = rows[chosen]
            if rng is not None and self._averages_pairs:
                # One order at random teaches both, at half the cost.
                order = rng.integers(rows.shape[1], size=len(chosen))
                pairs = rows[chosen, order][:, None]
            inputs = self._tokenizer.inputs(pairs, truncate=self.truncate)
            return inputs, (targets[chosen], scaled[chosen])

        return Examples(counted, batch_of, self._tokenizer.lengths(rows, truncate=self.truncate))

    def _tune(
        self,
        network: Any,
        n_outputs: int,
        train: Examples,
        valid: Examples | None,
        rng: np.random.Generator,
    ) -> None:
        from sklearn_sts._neural import training, transformer

        self.n_outputs_ = n_outputs
        sample = train._replace(rows=rng.permutation(train.rows)[:_ROWS_TO_ADAPT_HEAD])
        with training.seeded(0, usable_device(self.device)):
            network.adapt_head(n_outputs, self._batches(sample, None), transformer.WeightedLoss())
        schedule = training.RiseAndFall(transformer.WARM_UP_SHARE)
        self._train(
            train, valid, transformer.WeightedLoss, rng, network=network, own_callbacks=[schedule]
        )
        self.probe_ = self._exact_probe(network)

    def _outputs(self, rows: NDArray[np.object_]) -> NDArray[np.float64]:
        """Return the network's outputs for each row or, where its pairs are rivals, each pair."""
        # Every row is measured first, so that none is refused after hours of work.
        lengths = self._tokenizer.lengths(rows, truncate=self.truncate)

        def prepare(block: slice) -> Inputs:
            return Inputs(
                lengths[block],
                lambda chosen: self._tokenizer.inputs(rows[block][chosen], truncate=self.truncate),
            )

        n_columns = self.n_outputs_ if self._averages_pairs else rows.shape[1]
        return self._infer_rows("forward", prepare, np.empty((len(rows), n_columns)))
