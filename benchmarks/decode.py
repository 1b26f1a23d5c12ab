"""Beam search of width 5 on 500-token articles, against `generate` and CTranslate2 with the same weights."""

import importlib.util
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import Tensor

from benchmarks.measuring import arguments, device_named, finish, require, timed
from benchmarks.other_decoders import as_ctranslate2, as_marian
from benchmarks.train import VOCABULARY
from pipeline.core.devices import keep_freed_memory
from pipeline.language.text.tokens import END, NEVER_WRITTEN, START
from pipeline.learning.decoding.search import Search
from pipeline.models.transformer.attention import DecoderStepper
from pipeline.models.transformer.network import Network
from pipeline.models.transformer.settings import TransformerSettings

WIDTH, ARTICLE_TOKENS, CAPTION_TOKENS = 5, 500, 22

Beams = list[set[tuple[int, ...]]]  # each example's finished outputs


@torch.inference_mode()
def _ours(network: Network, articles: Tensor) -> Beams:
    stepper = DecoderStepper(network.decoder, *network.encode(articles, None))
    ranked = Search(START, END, NEVER_WRITTEN, WIDTH, CAPTION_TOKENS).ranked(stepper, len(articles), articles.device)
    return [{tuple(output.tokens) for output in outputs} for outputs in ranked]


def _generate(marian: Any, articles: Tensor) -> Beams:
    outputs = marian.generate(
        articles,
        attention_mask=torch.ones_like(articles),
        num_beams=WIDTH,
        num_return_sequences=WIDTH,
        max_new_tokens=CAPTION_TOKENS + 1,
        suppress_tokens=list(NEVER_WRITTEN),
    )
    return [set(map(tuple, beams)) for beams in outputs[:, 1:-1].unflatten(0, (-1, WIDTH)).tolist()]


def _translate(translator: Any, articles: Tensor) -> Beams:
    results = translator.translate_batch(
        [list(map(str, row)) for row in articles.tolist()],
        beam_size=WIDTH,
        num_hypotheses=WIDTH,
        max_decoding_length=CAPTION_TOKENS,
        suppress_sequences=[[str(token)] for token in NEVER_WRITTEN],
    )
    return [{tuple(map(int, tokens)) for tokens in result.hypotheses} for result in results]


def main(argv: list[str] | None = None) -> None:
    options = arguments(__doc__, argv, device="auto", articles=32, width=512)
    device = device_named(options.device)
    torch.manual_seed(0)
    # As many layers and weights as the Multimodal Transformer. Untrained, it writes to the full length.
    settings = TransformerSettings(family="transformer", variant="text", encoder_layers=6, width=options.width)
    network = Network(settings, VOCABULARY, None).eval()
    articles = torch.randint(4, VOCABULARY, (options.articles, ARTICLE_TOKENS), device=device)
    marian = as_marian(network)
    measured: dict[str, tuple[float, Beams]] = {}

    def measure(name: str, decode: Callable[[Any, Tensor], Beams], model: Any) -> None:
        decode(model, articles[:2])
        measured[name] = timed(lambda: decode(model, articles), device)

    if importlib.util.find_spec("ctranslate2"):
        with TemporaryDirectory() as folder:
            measure("ctranslate2", _translate, as_ctranslate2(marian, Path(folder), device))
    measure("generate", _generate, marian.to(device))
    keep_freed_memory()  # as `evaluate` does
    measure("ours", _ours, network.to(device))

    seconds, beams = measured["ours"]
    figures: dict[str, Any] = {"ratio": measured["generate"][0] / seconds, "ratio_to_ctranslate2": None}
    for name, (taken, outputs) in measured.items():
        same = sum(ours == theirs for ours, theirs in zip(beams, outputs, strict=True))
        require(same >= 0.9 * len(beams), f"{name} has our beams for {same} of {len(beams)}")  # near-ties can flip
        figures[f"{name}_articles_per_second"] = len(articles) / taken
        if name != "ours":
            figures[f"same_beams_as_{name}"] = same / len(beams)
        if name == "ctranslate2":
            figures["ratio_to_ctranslate2"] = taken / seconds
    finish(device, **figures)


if __name__ == "__main__":
    main()
