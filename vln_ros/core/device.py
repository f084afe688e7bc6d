"""Choosing between the CPU and CUDA."""

import logging
from functools import cache

from vln_ros.core.errors import VlnError, first_line


def resolve_device(setting: str, name: str = "device") -> str:
    """The torch device that a setting stands for on this machine. `name` is the setting's, for an error."""
    import torch  # Here, so that commands that need no torch start without it.

    if setting == "auto":
        # One of several GPUs is not tried, or each one's worker would also hold memory on the first.
        usable = torch.cuda.is_available() and (torch.cuda.device_count() > 1 or _cuda_computes())
        return "cuda" if usable else "cpu"
    if setting != "cpu" and (torch.device(setting).index or 0) >= torch.cuda.device_count():
        raise VlnError(f"{name}={setting}, but torch sees {torch.cuda.device_count()} CUDA devices; set {name}=cpu")
    return setting


@cache
def _cuda_computes() -> bool:
    """torch also calls CUDA available on a GPU for which it has no kernels."""
    import torch

    try:
        return torch.ones(1, device="cuda").sum().item() == 1
    except (RuntimeError, AssertionError) as error:
        logging.getLogger(__name__).warning(
            "everything runs on the CPU, because torch cannot use the GPU (%s); install a torch that is built for it",
            first_line(error),
        )
        return False
