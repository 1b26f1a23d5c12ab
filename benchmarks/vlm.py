"""LoRA training and decoding of the `vlm` family, against a plain transformers and peft loop on the same work.

As in the preset `vision`, ours multiplies in 8 bits on a CPU, and reads the vision tower's stored output. The ratios
`with_tower` also count the one pass that stores it. Neither side clips gradients or checks names.
"""

import io
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from PIL import Image

from benchmarks.generated import Writer, photo
from benchmarks.measuring import arguments, device_named, finish, require, timed
from pipeline.core.files import write_json
from pipeline.core.hub_files import model_folder
from pipeline.core.settings import Runtime
from pipeline.learning.decoding.search import Search
from pipeline.learning.family.model import Run
from pipeline.learning.features.computing import photo_features
from pipeline.learning.features.feature_sets import BACKBONE_FILE
from pipeline.learning.features.store import as_vectors
from pipeline.learning.training.trainer import Trainer
from pipeline.models.vlm.model import Example, Vlm
from pipeline.models.vlm.network import NOT_A_TARGET
from pipeline.models.vlm.settings import VlmSettings
from pipeline.models.vlm.stepper import VlmStepper
from pipeline.reading.backbones.settings import FeatureSettings
from pipeline.reading.backbones.tower import load_vlm

SIDE, ARTICLE_TOKENS, CAPTION_TOKENS, BEAM = 384, 128, 20, 3
TOLERANCE = 0.03  # of a loss, for the rounding to 8 bits


def _jpeg(seed: int) -> bytes:
    content = io.BytesIO()
    photo(seed, (SIDE, SIDE)).save(content, "JPEG")
    return content.getvalue()


def _examples(model: Vlm, stored: list[dict[str, Any]]) -> list[Example]:
    chat, width, examples = model.chat, model.network.base.get_input_embeddings().embedding_dim, []
    for row, article in zip(stored, Writer().articles(len(stored)), strict=True):
        text = chat.encode(article["body"])
        prompt = [*chat.opening, *text[:ARTICLE_TOKENS], *chat.closing]
        examples.append(Example(prompt, as_vectors(row["features"], width), text[-CAPTION_TOKENS:], article, []))  # type: ignore[arg-type]
    return examples


class _Plain:
    """As the libraries' own examples do it: from pixels, with every place's logits."""

    def __init__(self, name: str, rank: int, device: str) -> None:
        network, template = load_vlm(model_folder(name), torch.float32, SIDE)
        self._processor = template.processor
        decoder = set(network.get_decoder().modules())
        layers = [key for key, each in network.named_modules() if each in decoder and isinstance(each, torch.nn.Linear)]
        self.network = get_peft_model(network, LoraConfig(r=rank, target_modules=layers)).to(device)
        self._optimiser = torch.optim.AdamW(each for each in self.network.parameters() if each.requires_grad)
        self._device = device

    def _inputs(self, rows: list[list[int]], jpegs: list[bytes]) -> dict[str, Any]:
        pixels = self._processor.image_processor(
            [[Image.open(io.BytesIO(each))] for each in jpegs], return_tensors="pt"
        )
        return {"input_ids": torch.tensor(rows, device=self._device), **pixels.to(self._device)}

    def step(self, examples: list[Example], jpegs: list[bytes]) -> float:
        inputs = self._inputs([each.prompt + each.caption for each in examples], jpegs)
        labels = inputs["input_ids"].clone()
        labels[:, :-CAPTION_TOKENS] = NOT_A_TARGET
        loss = self.network(**inputs, labels=labels).loss
        loss.backward()
        self._optimiser.step()
        self._optimiser.zero_grad()
        return loss.item()

    def decode(self, examples: list[Example], jpegs: list[bytes]) -> None:
        inputs = self._inputs([each.prompt for each in examples], jpegs)
        self.network.eval().generate(
            **inputs, num_beams=BEAM, min_new_tokens=CAPTION_TOKENS, max_new_tokens=CAPTION_TOKENS
        )


@torch.inference_mode()
def _decode(model: Vlm, examples: list[Example]) -> None:
    prompts = model.tensors([each.prompt for each in examples], examples)
    stepper = VlmStepper(model.network, {key: value.to(model.device) for key, value in prompts.items()})
    # The real end stays banned, and a reserved token stands in for it, so that both sides write to the full length.
    never = max(set(model.chat.banned) - {model.chat.end})
    search = Search(model.chat.end, never, model.chat.banned, BEAM, CAPTION_TOKENS - 1)
    outputs = search.run(stepper, len(examples), model.device)
    require(all(len(output.tokens) == CAPTION_TOKENS - 1 for output in outputs), "the captions' lengths")


@torch.inference_mode()
def _decoding_loss(model: Vlm, example: Example) -> float:
    """The mean over its caption, a token at a time as the search goes."""
    prompt = model.tensors([example.prompt], [example])
    stepper = VlmStepper(model.network, {key: value.to(model.device) for key, value in prompt.items()})
    steps = zip([model.chat.end, *example.caption], example.caption, strict=False)
    return -fmean(stepper.step(torch.tensor([last], device=model.device))[0, token].item() for last, token in steps)


def main() -> None:
    options = arguments(__doc__, device="auto", photos=8, steps=3, base="hf:HuggingFaceTB/SmolVLM-256M-Instruct")
    device: Any = device_named(options.device)
    tower = FeatureSettings(backbone="vlm", weights=options.base, crop=SIDE, int8=True)
    settings = VlmSettings(family="vlm", photos=["tower"], clip_norm=None, int8=True)
    jpegs = [_jpeg(seed) for seed in range(options.photos)]
    rows = [{"photo_id": "", "jpeg": each} for each in jpegs]
    seconds = {}

    photo_features(rows[:1], tower, device)
    seconds["tower"], stored = timed(lambda: photo_features(rows, tower, device), device)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_json(folder / "tower" / BACKBONE_FILE, tower.model_dump())
        model, plain = Vlm.untrained(settings, folder, seed=0), _Plain(options.base, settings.lora_rank, device)
        examples = _examples(model, stored)
        plain_loss = plain.step(examples[:1], jpegs[:1])
        run = Run("benchmark", folder, 1, Runtime(device=device), folder / "checkpoint")
        trainer = Trainer(model, None, settings, run)  # type: ignore[arg-type]
        model.start_epoch(1)
        with torch.no_grad():
            loss = model.network(model.collate(examples[:1])).item() / CAPTION_TOKENS
        require(abs(loss / plain_loss - 1) < TOLERANCE, "the losses in training")
        # Each side's first step at full size also claims its memory, which a run of hundreds of steps does once.
        trainer.update([model.collate(examples)])
        plain.step(examples, jpegs)
        ours, theirs = [], []
        for _ in range(options.steps):  # in turn, so that a slow spell of the machine falls on both
            ours.append(timed(lambda: trainer.update([model.collate(examples)]), device)[0])
            theirs.append(timed(lambda: plain.step(examples, jpegs), device)[0])
        seconds["train"], seconds["plain_train"] = median(ours), median(theirs)
        model = Vlm.untrained(settings.model_copy(update={"tuned": False}), folder, seed=0)  # as one that is merged
        model.restore(run.runtime)
    require(abs(_decoding_loss(model, examples[0]) / plain_loss - 1) < TOLERANCE, "the losses in decoding")
    plain.network.merge_adapter()
    seconds["decode"], _ = timed(lambda: _decode(model, examples), device)
    seconds["plain_decode"], _ = timed(lambda: plain.decode(examples, jpegs), device)
    finish(
        device,
        ratio=seconds["plain_train"] / seconds["train"],
        ratio_with_tower=seconds["plain_train"] / (seconds["train"] + seconds["tower"]),
        decoding_ratio=seconds["plain_decode"] / seconds["decode"],
        decoding_ratio_with_tower=seconds["plain_decode"] / (seconds["decode"] + seconds["tower"]),
        **{f"{name}_seconds_a_photo": taken / len(jpegs) for name, taken in seconds.items()},
    )


if __name__ == "__main__":
    main()
