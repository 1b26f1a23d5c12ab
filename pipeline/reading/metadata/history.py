"""The captions that newscap replaced. They are kept in the file itself, so that one atomic write covers both."""

import json

from pydantic import BaseModel, ValidationError

from ...core.errors import NewscapError
from .exiftool import Tags

HISTORY = "XMP-newscap:CaptionHistory"
VERSION = 1
MOST_STEPS = 10


class Step(BaseModel):
    """One write."""

    when: str  # the same in a photo and in its sidecar, if one command wrote both
    caption: str
    is_reviewed: bool  # a person edited or approved the caption
    earlier_caption: str
    earlier_tags: dict[str, list[str]]  # an empty list for a tag that the file lacked


class _History(BaseModel):
    version: int
    steps: list[Step]


def read_history(tags: Tags) -> list[Step]:
    """The oldest first."""
    if not (text := tags.text(HISTORY)):
        return []
    try:
        history = _History.model_validate_json(text)
    except ValidationError:
        raise NewscapError(
            f"its record of earlier captions is damaged: remove it with `exiftool -{HISTORY}=`"
        ) from None
    if history.version > VERSION:
        raise NewscapError("its record of earlier captions is from a later newscap: upgrade newscap")
    return history.steps


def history_values(steps: list[Step]) -> list[str]:
    """The tag's value. In a long history the first two steps become one, so the original caption is never lost."""
    if len(steps) > MOST_STEPS:
        first, second, *rest = steps
        before_both = {
            "earlier_caption": first.earlier_caption,
            "earlier_tags": second.earlier_tags | first.earlier_tags,
        }
        steps = [second.model_copy(update=before_both), *rest]
    return [json.dumps(_History(version=VERSION, steps=steps).model_dump())] if steps else []


def last_human_caption(caption: str, steps: list[Step]) -> str:
    """A model's unread caption is no evidence: taken as a note, its guesses would come back as facts."""
    for step in reversed(steps):
        if step.is_reviewed or step.caption != caption:
            break
        caption = step.earlier_caption
    return caption
