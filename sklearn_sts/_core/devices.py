"""Choosing where PyTorch runs."""

import functools
import os

from sklearn_sts._core.extras import require


@functools.cache
def _keep_forks_to_one_thread() -> None:
    # A forked child inherits PyTorch's pool but not its threads, and would wait for them for ever.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=functools.partial(require("torch").set_num_threads, 1))


def usable_device(device: str) -> str:
    """Return `device` if this machine has it, or else "cpu", so that saved models run anywhere.

    "auto" stands for the machine's accelerator. Every use of PyTorch starts here, so this is
    also where later forks are made safe.
    """
    torch = require("torch")
    _keep_forks_to_one_thread()
    if str(device) == "cpu":  # Even asking after a GPU bars forked children from using it.
        return "cpu"
    wanted = None if device == "auto" else torch.device(device)
    if not torch.accelerator.is_available():
        return "cpu"
    present = torch.accelerator.current_accelerator().type
    if wanted is None:
        return str(present)
    if wanted.type == present and (wanted.index or 0) < torch.accelerator.device_count():
        return str(device)
    return "cpu"
