"""Where torch runs a model, and in what precision."""

from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from korean_tok.support.errors import InputError


def _list_device_names() -> list[str]:
    """Return this machine's devices, the fastest first: NVIDIA's GPUs, Apple's, and the CPU."""
    names = []
    if torch.cuda.is_available():
        names.append("cuda")
        names += [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    if torch.backends.mps.is_available():
        names.append("mps")
    return [*names, "cpu"]


def choose_device(name: str | None = None) -> torch.device:
    """Return the device of this name or, with no name, the fastest that there is."""
    names = _list_device_names()
    if name is not None and name not in names:
        raise InputError(
            f"--device {name} is not one that torch finds here. Use {' or '.join(names)}."
        )
    return torch.device(name or names[0])


def use_mixed_precision(device: torch.device) -> torch.autocast:
    """Return a context that computes in bfloat16 on a GPU built for it, and else does nothing."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.autocast("cuda", torch.bfloat16)
    return torch.autocast("cpu", torch.bfloat16, enabled=False)


class EmulateBfloat16(TorchFunctionMode):
    """A context in which a CPU multiplies bfloat16 matrices in float32, and rounds the product.

    torch's Muon always works in bfloat16. Most CPUs have no instructions for that, and then spend
    two thirds of a small model's training there. A bfloat16 product is summed in float32 anyway,
    so this is the same arithmetic.
    """

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        is_product = func in (torch.addmm, torch.Tensor.matmul)
        if is_product and args[0].is_cpu and args[0].dtype == torch.bfloat16:
            return func(*(matrix.float() for matrix in args), **kwargs).bfloat16()
        return func(*args, **kwargs)
