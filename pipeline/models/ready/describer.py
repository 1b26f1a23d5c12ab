"""A Hugging Face image-text-to-text model, asked questions about photos."""

from collections.abc import Sequence
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from ...core.chat_template import KIND, READER, ChatTemplate
from ...core.hub_models import HubModel

_MOST_TOKENS = 32  # of an answer; only its first clause is kept
_PHOTOS_AT_ONCE = 6  # the decoder's cache takes about 40 MB for each
_SMOL = ("idefics3", "smolvlm")


class Describer:
    """Works with any architecture. The photo is encoded again for each question."""

    def __init__(self, network: Any, template: ChatTemplate) -> None:
        self.network, self.template, self._tokeniser = network, template, template.tokeniser
        self._is_smol = network.config.model_type in _SMOL
        stops = network.generation_config.eos_token_id
        marks = [self._tokeniser.encode(mark, add_special_tokens=False) for mark in (".", '."')]
        self._stops = [*(stops if isinstance(stops, list) else [stops]), self._tokeniser.eos_token_id]
        self._stops = [stop for stop in self._stops if stop is not None] + [ids[0] for ids in marks if len(ids) == 1]

    def answers(self, photos: Sequence[Image.Image], questions: Sequence[Sequence[str]]) -> list[list[str]]:
        """For each photo, the answer to each of its questions."""
        return [[self._answer(photo, each) for each in asked] for photo, asked in zip(photos, questions, strict=True)]

    def _inputs(self, photo: Image.Image, question: str) -> Any:
        options = {}
        if self._is_smol:  # one tile, where the default of up to 17 would take as many times as long
            side = self.template.processor.image_processor.max_image_size["longest_edge"]
            photo = photo.resize((side, side), Image.Resampling.LANCZOS)
            options = {"do_image_splitting": False, "size": {"longest_edge": side}}
        inputs = self.template.inputs(self.template.text(question), photo, **options)
        return inputs.to(self.network.device, dtype=self.network.dtype)

    @torch.inference_mode()
    def _answer(self, photo: Image.Image, question: str) -> str:
        inputs = self._inputs(photo, question)
        greedy = {"do_sample": False, "max_new_tokens": _MOST_TOKENS, "pad_token_id": self._stops[0]}
        tokens = self.network.generate(**inputs, **greedy, eos_token_id=self._stops)[0]
        start = 0 if self.network.config.is_encoder_decoder else inputs["input_ids"].shape[1]
        return self._text(tokens[start:].tolist())

    def _text(self, tokens: list[int]) -> str:
        return self._tokeniser.decode(tokens, skip_special_tokens=True).strip()


class SharedPrefixDescriber(Describer):
    """For SmolVLM. A photo is encoded once, its questions share its cache, and all answers are decoded together."""

    def answers(self, photos: Sequence[Image.Image], questions: Sequence[Sequence[str]]) -> list[list[str]]:
        starts = range(0, len(photos), _PHOTOS_AT_ONCE)
        batches = (slice(start, start + _PHOTOS_AT_ONCE) for start in starts)
        return [answers for batch in batches for answers in self._batch(photos[batch], questions[batch])]

    def _after_photo(self, question: str) -> list[int]:
        """The prompt's tokens that follow the photo's."""
        ending = self.template.text(question).partition(str(self.template.processor.image_token))[2]
        return self._tokeniser.encode(ending, add_special_tokens=False)

    def _prefix(self, photo: Image.Image, question: str) -> Tensor:
        """The embeddings of all that comes before the question, the photo among them: (tokens, width)."""
        inputs = self._inputs(photo, question)
        tokens = inputs["input_ids"][0, : -len(self._after_photo(question))]
        embeddings = self.network.get_input_embeddings()(tokens)
        seen = self.network.get_image_features(inputs["pixel_values"]).pooler_output[0]
        embeddings[tokens == self.network.config.image_token_id] = seen.to(embeddings.dtype)
        return embeddings

    @torch.inference_mode()
    def _batch(self, photos: Sequence[Image.Image], questions: Sequence[Sequence[str]]) -> list[list[str]]:
        prefixes = torch.stack([self._prefix(photo, asked[0]) for photo, asked in zip(photos, questions, strict=True)])
        cache = self.network.model.text_model(inputs_embeds=prefixes, use_cache=True).cache
        owners = [index for index, asked in enumerate(questions) for _ in asked]
        cache.batch_select_indices(torch.tensor(owners, device=prefixes.device))

        # Padding goes between the photo and a short question, so that all rows end together.
        endings = [self._after_photo(question) for asked in questions for question in asked]
        width, shared = max(map(len, endings)), [1] * prefixes.shape[1]
        tokens = [[0] * (width - len(ending)) + ending for ending in endings]
        mask = [shared + [0] * (width - len(ending)) + [1] * len(ending) for ending in endings]
        written = self._decode(cache, *(torch.tensor(each, device=prefixes.device) for each in (tokens, mask)))
        texts = map(self._text, written)
        return [[next(texts) for _ in asked] for asked in questions]

    def _decode(self, cache: Any, tokens: Tensor, mask: Tensor) -> list[list[int]]:
        """Greedily. A finished row leaves the batch."""
        written: list[list[int]] = [[] for _ in tokens]
        unfinished = list(written)
        for _ in range(_MOST_TOKENS):
            positions = (mask.cumsum(dim=1) - 1)[:, -tokens.shape[1] :]
            states = self.network.model.text_model(
                input_ids=tokens, attention_mask=mask, position_ids=positions, cache=cache, use_cache=True
            ).last_hidden_state
            tokens = self.network.lm_head(states[:, -1:]).argmax(dim=-1)  # (rows, 1)
            for answer, token in zip(unfinished, tokens[:, 0].tolist(), strict=True):
                answer.append(token)
            rows = [row for row, answer in enumerate(unfinished) if answer[-1] not in self._stops]
            if not rows:
                break
            if len(rows) < len(unfinished):
                cache.batch_select_indices(torch.tensor(rows, device=tokens.device))
                unfinished, tokens, mask = [unfinished[row] for row in rows], tokens[rows], mask[rows]
            mask = torch.nn.functional.pad(mask, (0, 1), value=1)
        return written


def load_describer(name: str, device: torch.device, precision: str) -> Describer:
    model = HubModel(name, KIND)
    network, template = model.quick_network(READER, device, precision), ChatTemplate(model)
    return (SharedPrefixDescriber if network.config.model_type in _SMOL else Describer)(network, template)
