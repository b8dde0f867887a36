"""Where PyTorch runs."""

import os

import torch

from kbgraph.errors import InputError


def choose_device(name: str) -> torch.device:
    """Any device that PyTorch can use. `auto` is this rank's GPU, if there is one."""
    if name == "auto":
        gpus, rank = torch.cuda.device_count(), int(os.environ.get("LOCAL_RANK", 0))
        return torch.device(f"cuda:{rank % gpus}" if torch.cuda.is_available() else "cpu")
    try:
        probe = torch.zeros(1, device=name)
        probe.item()  # "meta" makes tensors, but holds no numbers
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(
            f"PyTorch cannot use the device {name!r}. Give --device auto or cpu."
        ) from None
    return probe.device
