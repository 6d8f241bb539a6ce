"""Choosing where PyTorch runs."""

from sklearn_sts._core.extras import require


def usable_device(device: str) -> str:
    """Return `device` if this machine has it, or else "cpu", so that saved models run anywhere."""
    torch = require("torch")
    wanted = torch.device(device)
    accelerator = (
        torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    )
    is_present = (
        accelerator is not None
        and accelerator.type == wanted.type
        and (wanted.index or 0) < torch.accelerator.device_count()
    )
    return str(device) if is_present else "cpu"
