"""Limits a float32 tensor to a range, on the CPU or on a CUDA GPU."""

import torch

from ._ops import ops

__all__ = ["clamp"]


def clamp(values: torch.Tensor, low: float, high: float) -> torch.Tensor:
    result: torch.Tensor = ops.clamp(values, low, high)
    return result
