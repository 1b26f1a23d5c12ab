"""A vision-language model with a frozen tower. It reads pixels, or the tower's stored output in their place."""

from typing import Any, Self

import torch
from torch import Tensor, nn

from ...core.int8 import takes_int8, use_int8, use_int8_where_frozen
from ...learning.training.arrays import NamedBatch
from ...reading.backbones.tower import as_tower_output
from .fused_lora import fuse_adapters

NOT_A_TARGET = -100  # cross_entropy ignores it


def lora_options(rank: int, dropout: float) -> dict[str, Any]:
    return {"r": rank, "lora_alpha": 2 * rank, "lora_dropout": dropout}


class Network(nn.Module):
    def __init__(self, base: Any) -> None:
        super().__init__()
        self.base = base.requires_grad_(False)
        # It is given a slice of each row. Unless they are joined, torch reads its large matrix once for each row.
        base.get_output_embeddings().register_forward_pre_hook(lambda _, inputs: (inputs[0].contiguous(),))

    def train(self, mode: bool = True) -> Self:
        """The tower never trains, so any dropout in it stays off."""
        super().train(False)
        self.training = mode
        self.base.get_decoder().train(mode)
        return self

    def blocks(self) -> list[nn.Module]:
        """The repeated layers of the tower and of the language model."""
        from transformers.modeling_layers import GradientCheckpointingLayer  # the base class of them all

        return [module for module in self.base.modules() if isinstance(module, GradientCheckpointingLayer)]

    def add_adapter(self, rank: int, dropout: float) -> None:
        """LoRA (Hu et al., 2022) on every linear layer of the language model."""
        from peft import LoraConfig, inject_adapter_in_model  # takes seconds

        decoder = self.base.get_decoder()
        layers = [name for name, module in decoder.named_modules() if isinstance(module, nn.Linear)]
        inject_adapter_in_model(LoraConfig(target_modules=layers, **lora_options(rank, dropout)), decoder)
        for parameter in decoder.parameters():
            if parameter.requires_grad:
                parameter.data = parameter.data.float()  # small updates would be lost in a base's bfloat16

    def merge_adapter(self) -> None:
        """Add it into the base's weights, so that decoding does not pay for it at each step."""
        from peft.tuners.lora import LoraLayer

        for parent in list(self.modules()):
            for name, layer in parent.named_children():
                if isinstance(layer, LoraLayer):
                    layer.merge()
                    setattr(parent, name, layer.get_base_layer())

    def _takes_int8(self) -> bool:
        device = self.base.get_input_embeddings().weight.device
        return self.base.dtype == torch.float32 and takes_int8(self.base.config.model_type, device)

    def train_in_int8(self) -> None:
        """The output layer stays as it is: nearly all of its gradients are tiny, and would round to zero."""
        if self._takes_int8():
            use_int8_where_frozen(self.base.get_decoder())
            fuse_adapters(self)

    def decode_in_int8(self) -> None:
        if self._takes_int8():
            use_int8(self.base)

    @property
    def _places_tokens_itself(self) -> bool:
        """Qwen-VL gives a photo's tokens places in two dimensions, and notes how far that shifts the text."""
        return hasattr(self.base.model, "rope_deltas")

    def read(self, inputs: dict[str, Tensor], last: int, use_cache: bool) -> Any:
        """The base's output, with the logits of the `last` places alone: the vocabulary is a large part of the work."""
        arguments: dict[str, Any] = {key: value for key, value in inputs.items() if key not in ("photo", "wanted")}
        if not self._places_tokens_itself:
            arguments["position_ids"] = (inputs["attention_mask"].cumsum(dim=1) - 1).clamp(min=0)
        if "photo" in inputs:
            width = self.base.get_input_embeddings().embedding_dim
            arguments["mm_encoder_outputs"] = as_tower_output(inputs["photo"].to(self.base.dtype), width)
        else:
            arguments["pixel_values"] = inputs["pixel_values"].to(self.base.dtype)
        return self.base(**arguments, logits_to_keep=last, use_cache=use_cache)

    def patches(self, inputs: dict[str, Tensor]) -> int:
        """How many vectors the tower works on for these photos. Its first layer cuts them from the pixels."""
        cutting = next((layer for layer in self.base.modules() if isinstance(layer, nn.Conv2d | nn.Conv3d)), None)
        return inputs["pixel_values"].numel() // cutting.weight[0].numel() if cutting else len(inputs["input_ids"][0])

    def next_places(self, visible: Tensor) -> Tensor:
        """[rows, 1]: the position of the token that follows what was last `read`."""
        places = visible.sum(dim=1, keepdim=True)
        return places + self.base.model.rope_deltas.to(places.device) if self._places_tokens_itself else places

    def forward(self, batch: NamedBatch) -> Tensor:
        wanted = batch.tensors["wanted"]  # [rows, the longest caption]
        logits = self.read(batch.tensors, wanted.shape[1], use_cache=False).logits
        return nn.functional.cross_entropy(logits.flatten(0, 1).float(), wanted.flatten(), reduction="sum")
