"""x * sigmoid(beta * x) as a torch op, in Python."""

import torch

from ._ops import add_op_namespace_prefix, ops

__all__ = ["swish"]


@torch.library.custom_op(add_op_namespace_prefix("swish"), mutates_args=())
def _swish(x: torch.Tensor, beta: float) -> torch.Tensor:
    return x * torch.sigmoid(beta * x)


def swish(x: torch.Tensor, beta: float = 1.0) -> torch.Tensor:
    result: torch.Tensor = ops.swish(x, beta)
    return result
