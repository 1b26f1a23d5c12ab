"""Training the 93M Multimodal Transformer, against plain torch loops on the same batches."""

from functools import cache, partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from lightning_fabric.utilities import move_data_to_device
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.generated import ARTICLE_WORDS, CAPTION_WORDS, lengths
from benchmarks.measuring import arguments, device_named, finish, require, timed
from benchmarks.plain_transformer import PlainTransformer, TwinTransformer
from pipeline.core.precision import resolved_precision
from pipeline.core.settings import Runtime
from pipeline.learning.family.model import Run
from pipeline.learning.training.batching import token_batches
from pipeline.learning.training.trainer import Trainer
from pipeline.models.transformer.model import Example, Transformer
from pipeline.models.transformer.network import Batch, Network
from pipeline.models.transformer.settings import TransformerSettings

VOCABULARY = 32_000
PIECES_PER_WORD = 1.2
CPU_MATRIX_SIDE = 2048


class Unstored(Transformer):
    """With no folder behind it."""

    def __init__(self, settings: TransformerSettings, vocabulary: int = VOCABULARY) -> None:
        self.settings, self.network = settings, Network(settings, vocabulary, settings.width)


def goodnews_batches(model: Transformer, count: int) -> list[Batch]:
    random = np.random.default_rng(0)
    size, vocabulary = 200 * count + 2000, model.network.decoder.logits.out_features
    articles = [round(min(words, 416) * PIECES_PER_WORD) for words in lengths(random, ARTICLE_WORDS, size)]
    captions = lengths(random, CAPTION_WORDS * PIECES_PER_WORD, size)

    def example(index: int) -> Example:
        article, caption = (random.integers(4, vocabulary, each[index]).tolist() for each in (articles, captions))
        return Example(article, random.random((1, model.settings.width), np.float32), caption)

    chosen = token_batches([length + 1 for length in articles], model.settings.budget, Random(0))[:count]
    return [model.collate(list(map(example, indices))) for indices in chosen]


def _seconds(step: Any, batches: list[Batch], warm_up: int, device: str) -> float:
    timed(lambda: list(map(step, batches[:warm_up])), device)
    return timed(lambda: list(map(step, batches[warm_up:])), device)[0]


def _plain_step(network: nn.Module, optimiser: torch.optim.Optimizer, device: str, half: bool, batch: Batch) -> float:
    with torch.autocast(device, torch.bfloat16, enabled=half):
        loss = network(move_data_to_device(batch, device)) / batch.targets
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return loss.item()


@cache
def peak_flops(device: str, half: bool) -> float:
    side = CPU_MATRIX_SIDE if device == "cpu" else 8192
    matrix = torch.randn(side, side, device=device, dtype=torch.bfloat16 if half else torch.float32)
    return 2 * side**3 / min(timed(lambda: matrix @ matrix, device)[0] for _ in range(8))


def main(argv: list[str] | None = None) -> None:
    options = arguments(
        __doc__, argv, device="auto", steps=0, batch_tokens=0, precision="auto", compile=False, width=512
    )
    device = device_named(options.device)
    on_cpu = device == "cpu"
    settings = TransformerSettings(
        family="transformer",
        photos=["features/imagenet"],
        width=options.width,
        batch_tokens=options.batch_tokens or (4096 if on_cpu else 16_384),
        precision=resolved_precision(options.precision, torch.device(device)),  # type: ignore[arg-type]
        compile=options.compile,
    )
    half, warm_up = settings.precision != "32-true", 1 if on_cpu else 20
    torch.manual_seed(0)
    model = Unstored(settings)
    batches = goodnews_batches(model, warm_up + (options.steps or (4 if on_cpu else 100)))
    examples = sum(len(batch.article) for batch in batches[warm_up:])

    twin, sample = TwinTransformer(model.network), goodnews_batches(model, 1)[0]
    losses = [network.eval()(sample).item() for network in (model.network, twin)]
    require(abs(losses[0] / losses[1] - 1) < 1e-4, f"losses of {losses}")

    seconds, sizes = {}, {}
    for name, network in {"plain": PlainTransformer(settings, VOCABULARY), "twin": twin}.items():
        optimiser = torch.optim.Adam(network.train().to(device).parameters(), 1e-5, betas=(0.9, 0.98))
        seconds[name] = _seconds(partial(_plain_step, network, optimiser, device, half), batches, warm_up, device)
        sizes[name] = sum(parameter.numel() for parameter in network.parameters())

    with TemporaryDirectory() as scratch:
        run = Run("benchmark", Path(scratch), 1, Runtime(device=device), Path(scratch, "checkpoint"))  # type: ignore[arg-type]
        model.network.train()
        trainer = Trainer(model, None, settings, run)  # type: ignore[arg-type]
        seconds["ours"] = _seconds(lambda batch: trainer.update([batch]), batches, warm_up, device)

    counted = Network(settings, VOCABULARY, settings.width).to(device)
    with FlopCounterMode(display=False) as counter, torch.autocast(device, torch.bfloat16, enabled=half):
        for batch in batches[warm_up:]:
            counted(move_data_to_device(batch, device))
    flops = 3 * counter.get_total_flops() / seconds["ours"]  # backward is twice forward
    peak = peak_flops(device, half=half)
    finish(
        device,
        ratio=seconds["plain"] / seconds["ours"],
        ratio_to_twin=seconds["twin"] / seconds["ours"],
        **{f"{name}_examples_per_second": examples / taken for name, taken in seconds.items()},
        gflops=flops / 1e9,
        peak_gflops=peak / 1e9,
        share_of_peak=flops / peak,
        parameters=sum(parameter.numel() for parameter in counted.parameters()),
        plain_parameters=sizes["plain"],
        precision=settings.precision,
    )


if __name__ == "__main__":
    main()
