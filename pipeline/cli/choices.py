"""What a command works with: its flags, and the user's config file for each flag that was left out."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import NewscapError
from ..desk.roster import Roster
from ..desk.user_config import UserConfig, config_path, read_config
from .options import READY, read_style


@dataclass(frozen=True)
class Choices:
    model: str | None  # None is the ready captioner
    endpoint: str | None
    style: str  # a style's name, or a template
    language: str | None
    roster: Roster
    credit: str  # for photos that have none of their own
    examples: tuple[str, ...]


def _beside_config(name: str) -> str:
    """A file that the config names must not depend on the folder in which the command is run."""
    return str(config_path().parent / os.path.expanduser(name))  # noqa: PTH111 (Path raises on an unknown ~user)


def _is_local(model: str) -> bool:
    """A server's models have slashes in their names too. A misspelt folder must not send photos to the server."""
    if model == READY or model.startswith(("hf:", ".", "~")) or Path(model).is_absolute():
        return True
    return os.path.exists(Path(model).parts[0])  # noqa: PTH110 (Path raises on a long text)


def _model_and_endpoint(model: str | None, endpoint: str | None, config: UserConfig) -> tuple[str, str]:
    """The config's model belongs to its endpoint, so a flag that turns from one may turn from both."""
    if endpoint:
        return model or (config.model if config.endpoint else ""), endpoint
    is_other_and_local = model is not None and model != config.model and (not model or _is_local(model))
    if config.endpoint and endpoint is None and not is_other_and_local:
        return model or config.model, config.endpoint
    if model is not None or config.endpoint:
        return model or "", ""
    is_folder = config.model not in ("", READY) and not config.model.startswith("hf:")
    return _beside_config(config.model) if is_folder else config.model, ""


def _config_style(style: str) -> str:
    try:
        return read_style(style, folder=config_path().parent)
    except NewscapError as error:
        raise NewscapError(f"{config_path()}: {error}") from None


def choose(
    *,
    model: str | None = None,
    endpoint: str | None = None,
    style: str | None = None,
    language: str | None = None,
    rosters: Sequence[str] | None = None,
) -> Choices:
    """None is a flag that was left out. An empty flag turns the config's value off."""
    config = read_config()
    model, endpoint = _model_and_endpoint(model, endpoint, config)
    is_ready = model == READY and not endpoint and not Path(model).is_dir()
    files = rosters or ([_beside_config(config.roster)] if config.roster else [])
    return Choices(
        model=None if is_ready else model or None,
        endpoint=endpoint or None,
        style=_config_style(config.style) if style is None and config.style else read_style(style or "plain"),
        language=(config.language if language is None else language).strip() or None,
        roster=Roster(entry for file in files if file for entry in Roster.read(file).entries),
        credit=" ".join(config.credit.split()),
        examples=tuple(config.examples),
    )
