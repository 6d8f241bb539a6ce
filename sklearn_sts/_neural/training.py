"""The skorch net that trains every network."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import skorch
import torch

from sklearn_sts._core.progress import progress_bar
from sklearn_sts._neural.batches import Batch

# PyTorch has one generator per process, so threads must take turns with it.
_generator_lock = threading.RLock()


def _renew_lock() -> None:
    """Free the lock in a forked child, which lacks the thread that may be holding it."""
    global _generator_lock
    _generator_lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


@contextlib.contextmanager
def seeded(seed: int, device: str = "cpu") -> Iterator[None]:
    """Seed the CPU and `device` inside the block, and leave their generators as they were."""
    kind = torch.device(device).type
    accelerators = [] if kind == "cpu" else range(torch.accelerator.device_count())
    # Without device_type, older versions of PyTorch take every accelerator for a CUDA one.
    with _generator_lock, torch.random.fork_rng(accelerators, device_type=kind):
        if accelerators:
            torch.manual_seed(seed)
        else:
            torch.default_generator.manual_seed(seed)
        yield


def has_fast_bfloat16(device: str) -> bool:
    """Tell whether the hardware computes in bfloat16 natively."""
    if device.startswith("cuda"):
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return device == "cpu" and bool(capabilities.get("amx_bf16") or capabilities.get("avx512_bf16"))


class Batches(torch.utils.data.Dataset):
    """One epoch's rows, which `make_batches` serves afresh each time."""

    def __init__(self, n_rows: int, make_batches: Callable[[], Iterator[Batch]]) -> None:
        self._n_rows, self._make_batches = n_rows, make_batches

    def __len__(self) -> int:
        return self._n_rows

    def __iter__(self) -> Iterator[Batch]:
        return self._make_batches()


class _StopTraining(Exception):
    pass


class Progress(skorch.callbacks.Callback):
    """One bar over all epochs, which also stops training that has diverged."""

    def __init__(self, description: str, show: bool) -> None:
        self.description, self.show = description, show

    def on_train_begin(self, net: Any, X: Any, **_: Any) -> None:
        self.bar_ = progress_bar(
            self.description, total=net.max_epochs * len(X), unit="row", show=self.show
        )

    def on_batch_end(self, net: Any, training: bool, **_: Any) -> None:
        if training:
            record = net.history[-1]["batches"][-1]
            if not np.isfinite(record["train_loss"]):
                raise ValueError("Training diverged: the loss is not finite. Lower learning_rate.")
            self.bar_.update(record["train_batch_size"])

    def on_train_end(self, net: Any, **_: Any) -> None:
        self.bar_.close()


class RiseAndFall(skorch.callbacks.Callback):
    """Raises every learning rate linearly to its peak, and then lowers it linearly to zero."""

    def __init__(self, warm_up_share: float) -> None:
        self.warm_up_share = warm_up_share

    def on_train_begin(self, net: Any, X: Any, **_: Any) -> None:
        self.n_done_, self.n_total_ = 0, net.max_epochs * len(X)
        optimizers = [
            value for value in vars(net).values() if isinstance(value, torch.optim.Optimizer)
        ]
        self.peaks_ = [(group, group["lr"]) for each in optimizers for group in each.param_groups]

    def on_batch_begin(self, net: Any, batch: Batch, training: bool, **_: Any) -> None:
        if not training:
            return
        # Batches differ in size, so progress counts rows, up to the middle of this batch.
        n_rows = skorch.dataset.get_len(batch[0])
        progress = (self.n_done_ + n_rows / 2) / self.n_total_
        self.n_done_ += n_rows
        share = min(progress / self.warm_up_share, (1 - progress) / (1 - self.warm_up_share))
        for group, peak in self.peaks_:
            group["lr"] = peak * max(share, 0)


class Net(skorch.NeuralNet):
    """Trains on ready-made `Batches`, in bfloat16 if asked, and records validation accuracy."""

    def __init__(
        self, *args: Any, bfloat16: bool = False, classifies: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.bfloat16, self.classifies = bfloat16, classifies

    def get_iterator(self, dataset: Batches, training: bool = False) -> Batches:
        return dataset

    def infer(self, x: Any, **fit_params: Any) -> Any:
        with torch.autocast(torch.device(self.device).type, torch.bfloat16, enabled=self.bfloat16):
            output = super().infer(x, **fit_params)
        return (
            tuple(each.float() for each in output) if isinstance(output, tuple) else output.float()
        )

    def validation_step(self, batch: Batch, **fit_params: Any) -> Any:
        step = super().validation_step(batch, **fit_params)
        if self.classifies:
            scores = step["y_pred"][0] if isinstance(step["y_pred"], tuple) else step["y_pred"]
            is_right = scores.argmax(dim=1).cpu().numpy() == batch[1]
            self.history.record_batch("valid_accuracy", float(is_right.mean()))
        return step

    def notify(self, method_name: str, **kwargs: Any) -> None:
        try:
            super().notify(method_name, **kwargs)
        except KeyboardInterrupt:  # How skorch's callbacks end training.
            if method_name != "on_epoch_end":
                raise
            raise _StopTraining from None

    def train_to_end(self, batches: Batches) -> None:
        """Like `partial_fit`, which would pass off a model cut short by Ctrl-C as finished."""
        self.notify("on_train_begin", X=batches, y=None)
        with contextlib.suppress(_StopTraining):
            self.fit_loop(batches)
        self.notify("on_train_end", X=batches, y=None)
