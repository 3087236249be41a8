"""Where torch runs a model, and in what precision."""

import torch


def choose_device() -> torch.device:
    """Return an NVIDIA GPU if there is one, or else an Apple one, or else the CPU."""
    if torch.cuda.is_available():
        return torch.device("cuda")
    if torch.backends.mps.is_available():
        return torch.device("mps")
    return torch.device("cpu")


def use_mixed_precision(device: torch.device) -> torch.autocast:
    """Return a context that computes in bfloat16 on a GPU built for it, and else does nothing."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.autocast("cuda", torch.bfloat16)
    return torch.autocast("cpu", torch.bfloat16, enabled=False)
