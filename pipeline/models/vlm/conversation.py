"""A model's chat format as tokens: one photo and one text from the user, and the caption as the answer."""

from collections.abc import Sequence

import torch
from PIL import Image
from torch import Tensor

from ...core.chat_template import ChatTemplate

_MARK = "MARKEDPLACE"  # stands where a text will go, to find what the template puts around it


class Chat:
    def __init__(self, template: ChatTemplate, side: int, vocabulary: int) -> None:
        """Photos are squares of `side` pixels, so the tokens that stand for one are always the same."""
        self._tokeniser, self._image_processor = template.tokeniser, template.processor.image_processor
        before, _, after = template.text(_MARK).partition(_MARK)
        _, before_answer, after_answer = template.text(_MARK, _MARK).split(_MARK)

        opening = template.inputs(before, Image.new("RGB", (side, side), "grey"))
        self.opening: list[int] = opening.pop("input_ids")[0].tolist()
        self.closing: list[int] = self._tokeniser.encode(after, add_special_tokens=False)
        self._answer_starts_with_space = before_answer.endswith(" ") and not after.endswith(" ")
        ending = self._tokeniser.encode(after_answer.strip(), add_special_tokens=False)
        self.end: int = ending[0] if ending else self._tokeniser.eos_token_id

        # Some networks are also told which tokens are the photo's, or the shape of its grid.
        self._token_types = {key: value[0] for key, value in opening.items() if key.endswith("token_type_ids")}
        self._photo_shape = {key: opening[key] for key in ("image_grid_thw", "image_sizes") if key in opening}
        self._pixel_keys = {key for key in opening if key.startswith("pixel_")}
        added = self._tokeniser.added_tokens_decoder
        reserved = {*self._tokeniser.all_special_ids, *added}
        # Gemma's line breaks are added tokens too, and a prompt needs them.
        self._markup = reserved - {token for token in added if added[token].content.isspace()}
        self.banned = tuple(sorted({*reserved, *range(len(self._tokeniser), vocabulary)} & set(range(vocabulary))))

    def encode(self, text: str) -> list[int]:
        """Without the template's own tokens: an article that mentions "<image>" must stay text."""
        return [token for token in self._tokeniser.encode(text, add_special_tokens=False) if token not in self._markup]

    def encode_answer(self, text: str) -> list[int]:
        return self.encode(f" {text}" if text and self._answer_starts_with_space else text)

    def decode(self, tokens: Sequence[int]) -> str:
        return " ".join(self._tokeniser.decode(list(tokens), clean_up_tokenization_spaces=False).split())

    def pixels(self, squares: list[Image.Image]) -> dict[str, Tensor]:
        """The network's arguments for the photos themselves."""
        processed = self._image_processor([[square] for square in squares], return_tensors="pt")
        return {key: processed[key] for key in self._pixel_keys}

    def padded(self, rows: list[list[int]]) -> dict[str, Tensor]:
        """The network's arguments, for rows that start with `opening`. They are padded on the left, to end together."""
        longest = max(map(len, rows))
        tokens, visible = torch.full((len(rows), longest), self.end), torch.zeros(len(rows), longest, dtype=torch.long)
        types = {key: torch.zeros_like(tokens) for key in self._token_types}
        for index, row in enumerate(rows):
            start = longest - len(row)
            tokens[index, start:], visible[index, start:] = torch.tensor(row), 1
            for key, of_opening in self._token_types.items():
                types[key][index, start : start + len(of_opening)] = of_opening
        shapes = {key: value.repeat(len(rows), 1) for key, value in self._photo_shape.items()}
        return {"input_ids": tokens, "attention_mask": visible, **types, **shapes}
