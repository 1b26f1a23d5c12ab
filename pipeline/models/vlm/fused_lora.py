"""A LoRA layer on a frozen 8-bit one, with its gradients written out.

peft makes the adapter's output as a tensor of its own, scales it and adds it. On a CPU, those passes over memory cost
more than the adapter's products. Here the adapter adds straight into the frozen layer's output, and into its gradient.
"""

from typing import Any

import torch
from torch import Tensor, nn

from ...core.int8 import FrozenInt8Linear

_ADAPTER = "default"  # peft's name for a model's only adapter


class _AdaptedProduct(torch.autograd.Function):
    """frozen(inputs) + inputs @ down.T @ up.T"""

    @staticmethod
    def forward(context: Any, inputs: Tensor, down: Tensor, up: Tensor, frozen: FrozenInt8Linear) -> Tensor:
        narrow = inputs @ down.T  # [tokens, rank]
        context.frozen = frozen
        context.save_for_backward(inputs, narrow, down, up)
        return frozen.matrix.times(inputs, frozen.offsets).addmm_(narrow, up.T)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        inputs, narrow, down, up = context.saved_tensors
        of_narrow = gradient @ up
        of_inputs = context.frozen.transposed.times(gradient).addmm_(of_narrow, down)
        return of_inputs, of_narrow.T @ inputs, (narrow.T @ gradient).T, None


class FusedLora(nn.Module):
    """Stands in for peft's layer. Its parts keep their names, so the saved adapter is the same."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.base_layer, self.lora_A, self.lora_B = layer.base_layer, layer.lora_A, layer.lora_B
        self._scaling = layer.scaling[_ADAPTER]

    def forward(self, inputs: Tensor) -> Tensor:
        down, up = self.lora_A[_ADAPTER].weight, self.lora_B[_ADAPTER].weight * self._scaling
        outputs = _AdaptedProduct.apply(inputs.flatten(0, -2), down, up, self.base_layer)
        return outputs.unflatten(0, inputs.shape[:-1])


def fuse_adapters(model: nn.Module) -> None:
    """Those on an 8-bit layer, unless they have dropout."""
    from peft.tuners.lora import LoraLayer

    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if not isinstance(layer, LoraLayer) or not isinstance(layer.base_layer, FrozenInt8Linear):
                continue
            if isinstance(layer.lora_dropout[_ADAPTER], nn.Identity):
                setattr(parent, name, FusedLora(layer))
