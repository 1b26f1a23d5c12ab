"""The settings of the family `ready`."""

from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from ...learning.family.input import Input
from ...learning.family.settings import ModelSettings, SystemSettings
from ...learning.inputs.photo_facts import FACTS
from ...learning.inputs.pixels import Pixels

KEY_VARIABLE = "NEWSCAP_API_KEY"


class ReadySettings(ModelSettings):
    describer: str = Field(default="hf:HuggingFaceTB/SmolVLM-500M-Instruct", min_length=1)
    matcher: str = Field(default="hf:google/siglip2-base-patch16-224", min_length=1)
    endpoint: str | None = None  # with one, `describer` is a model of that server, and nothing runs here
    requests_at_once: int = Field(default=4, ge=1, le=64)
    photo_side: int = Field(default=512, ge=32, le=4096)
    precision: Literal["auto", "32-true"] = "auto"
    text: None = None
    context: None = None
    photos: list[str] = Field(default_factory=list, max_length=0)
    start_from: None = None

    @field_validator("endpoint")
    @classmethod
    def _is_plain_address(cls, endpoint: str | None) -> str | None:
        """The message never repeats the address, which may hold a key."""
        if endpoint is None:
            return None
        address = urlsplit(endpoint.strip())
        if address.scheme not in ("http", "https") or not address.hostname or address.port == 0:
            raise ValueError("give the server's address, such as http://localhost:8080/v1")
        if "@" in address.netloc or address.query:
            raise ValueError(f"give the address with no password or query, and the key in the variable {KEY_VARIABLE}")
        return endpoint.strip()

    @property
    def pixels(self) -> Pixels:
        return Pixels(self.photo_side)

    @property
    def inputs(self) -> list[Input[object]]:
        return [*super().inputs, self.pixels, FACTS]

    @property
    def outside_folders(self) -> list[str]:
        names = [] if self.endpoint else [self.describer, self.matcher]
        return [name for name in names if not name.startswith("hf:")]


class ReadySystem(SystemSettings):
    name_people: bool = True  # on strong evidence; those whom the facts give are always named
    lead_in: bool = True  # open the plain style with the headline
