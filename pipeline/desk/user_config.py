"""The user's own defaults. They may name a server, so they are never looked for in a folder that others can fill."""

import os
import tomllib
from pathlib import Path
from typing import Annotated

import platformdirs
from pydantic import Field, field_validator

from ..core.chat import checked_address
from ..core.errors import NewscapError
from ..core.settings import Section

CONFIG_VARIABLE = "NEWSCAP_CONFIG"


class UserConfig(Section):
    """An empty value is one that the user has not set. A path is taken from the folder of the config file."""

    style: str = ""
    credit: str = Field(default="", max_length=500)  # for photos that have none of their own
    endpoint: str = ""
    model: str = ""
    language: str = ""
    roster: str = ""
    examples: list[Annotated[str, Field(min_length=1, max_length=2000)]] = Field(default_factory=list, max_length=20)

    @field_validator("endpoint")
    @classmethod
    def _is_plain_address(cls, endpoint: str) -> str:
        if endpoint:
            checked_address(endpoint)
        return endpoint


def config_path() -> Path:
    named = os.environ.get(CONFIG_VARIABLE)
    return Path(named).expanduser() if named else platformdirs.user_config_path("newscap") / "config.toml"


def read_config() -> UserConfig:
    path = config_path()
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, IsADirectoryError):
        if os.environ.get(CONFIG_VARIABLE):
            raise NewscapError(f"{CONFIG_VARIABLE} names {path}, but there is no such file") from None
        return UserConfig()
    except UnicodeDecodeError:
        raise NewscapError(f"{path}: save it as UTF-8 text") from None
    except tomllib.TOMLDecodeError as error:
        raise NewscapError(f"{path}: {error}; write a line as style = 'wire', in straight quotes") from None
    try:
        return UserConfig.parse(values, "config")
    except NewscapError as error:
        raise NewscapError(f"{path}: {error}") from None
