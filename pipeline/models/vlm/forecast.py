"""What tuning will need, from the network's sizes and the device's speed at multiplying."""

import time
from typing import NamedTuple

import psutil
import torch
from torch import nn

from ...core.needs import Needs
from ...core.settings import Runtime
from .network import Network
from .settings import VlmSettings

_SHARE_OF_PEAK = 0.4  # the part of its best rate that a device is taken to reach over a whole step
_TIMING_SECONDS = 0.1
# A checkpoint holds the adapter, its best state and Adam's two averages. A new one is written beside the last.
_ADAPTERS_ON_DISK = 8
_ADAPTERS_IN_MEMORY = 4  # with its gradient and those averages
_LOGITS_IN_MEMORY = 3  # with their softmax and their gradient


class Work(NamedTuple):
    train_photos: int
    val_photos: int
    tokens: float  # of a prompt with its caption, on average
    caption_tokens: float
    patches: int  # that the tower reads for a photo; 0 where its output is stored


def forecast(network: Network, settings: VlmSettings, work: Work, device: torch.device, runtime: Runtime) -> Needs:
    devices = runtime.devices
    adapter = sum(parameter.nbytes for parameter in network.parameters() if parameter.requires_grad)
    weights = sum(parameter.nbytes for parameter in network.parameters() if not parameter.requires_grad)
    if runtime.strategy == "fsdp":
        weights //= devices
    if device.type == "cpu":  # the libraries and the tables share that memory
        weights = max(weights, psutil.Process().memory_info().rss)
    memory = weights + _ADAPTERS_IN_MEMORY * adapter + _activation_bytes(network, settings, work)
    rate = _SHARE_OF_PEAK * _peak_rate(device, network.base.dtype) * devices
    where = f"{devices} x {device.type}" if devices > 1 else device.type
    return Needs(_ADAPTERS_ON_DISK * adapter, memory, _operations(network, settings, work) / rate, where)


def _matrix_weights(module: nn.Module) -> int:
    return sum(layer.weight.numel() for layer in module.modules() if isinstance(layer, nn.Linear))


def _operations(network: Network, settings: VlmSettings, work: Work) -> float:
    """A pass costs two for each weight and token. A frozen layer's backward pass costs the same again."""
    decoder, output = _matrix_weights(network.base.get_decoder()), _matrix_weights(network.base.get_output_embeddings())
    seeing = 2 * (_matrix_weights(network.base) - decoder - output) * work.patches
    reading = 2 * (decoder * work.tokens + output * work.caption_tokens)
    passes = 3 if settings.gradient_checkpointing else 2
    return settings.epochs * (work.train_photos * (seeing + passes * reading) + work.val_photos * (seeing + reading))


def _activation_bytes(network: Network, settings: VlmSettings, work: Work) -> float:
    """What the backward pass keeps of a batch: about each linear layer's input and output."""
    base, decoder = network.base, network.base.get_decoder()
    linear = (layer for layer in decoder.modules() if isinstance(layer, nn.Linear) and not layer.weight.requires_grad)
    kept = float(sum(layer.in_features + layer.out_features for layer in linear))
    if settings.gradient_checkpointing:  # only each block's input, and the block that is being worked on
        blocks = decoder.config.num_hidden_layers
        kept = blocks * decoder.config.hidden_size + kept / blocks
    rows = max(1, settings.batch_tokens // work.tokens)
    logits = _LOGITS_IN_MEMORY * torch.float32.itemsize * base.get_output_embeddings().out_features
    return rows * (work.tokens * kept * base.dtype.itemsize + work.caption_tokens * logits)


def _peak_rate(device: torch.device, dtype: torch.dtype) -> float:
    """Operations a second in a large product."""
    side = 512 if device.type == "cpu" else 4096
    matrix, rates = torch.ones(side, side, device=device, dtype=dtype), list[float]()
    deadline = time.perf_counter() + _TIMING_SECONDS
    while (started := time.perf_counter()) < deadline or len(rates) < 3:
        (matrix @ matrix)[0, 0].item()  # which waits for a GPU
        rates.append(2 * side**3 / (time.perf_counter() - started))
    return max(rates)
