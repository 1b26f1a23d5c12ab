"""The one way through a Hugging Face model's chat template."""

import re
from typing import Any

from PIL import Image

from .errors import NewscapError
from .hub_models import HubModel

READER = "AutoModelForImageTextToText"
KIND = "an image-text-to-text model"


class ChatTemplate:
    """Turns a conversation about one photo into a model's text, and that text and the photo into its inputs."""

    def __init__(self, model: HubModel) -> None:
        self.processor = model.processor()
        self.tokeniser = self.processor.tokenizer
        if not getattr(self.processor, "chat_template", None):
            raise NewscapError(f"{model.name} has no chat template, so it cannot be asked: name an instruct model")
        added = self.tokeniser.added_tokens_decoder.values()
        marks = [token.content for token in added if token.special or token.content.startswith("<")]
        self._markup = re.compile("|".join(map(re.escape, marks)) or "(?!)")

    def text(self, *turns: str, system: str = "") -> str:
        """The user speaks first and shows the photo. If the user speaks last too, the model's turn is opened."""
        roles = ("user", "assistant")
        messages = [self._message(roles[number % 2], turn) for number, turn in enumerate(turns)]
        messages[0]["content"].insert(0, {"type": "image"})
        if system:
            messages.insert(0, self._message("system", system))
        return self.processor.apply_chat_template(messages, add_generation_prompt=len(turns) % 2 == 1)

    def inputs(self, text: str, photo: Image.Image, **options: Any) -> Any:
        """A batch of one, from what `text` gave or its start. `options` go to the processor."""
        opening = self.tokeniser.bos_token
        is_opened = bool(opening) and text.startswith(opening)  # some templates write it, and some leave it out
        return self.processor(
            text=[text], images=[[photo]], add_special_tokens=not is_opened, return_tensors="pt", **options
        )

    def _message(self, role: str, text: str) -> dict[str, Any]:
        """A story that mentions "<image>" or the end of a turn must stay text."""
        return {"role": role, "content": [{"type": "text", "text": self._markup.sub(" ", text)}]}
