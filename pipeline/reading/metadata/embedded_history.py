"""The earlier captions that the release e12ed3b kept inside a photo. They are read, and leave at the next write."""

from pydantic import BaseModel, ValidationError

from .tags import Tags, as_bytes

EMBEDDED_HISTORY = "XMP-newscap:CaptionHistory"


class EmbeddedStep(BaseModel):
    """One write."""

    when: str  # the same in a photo and in its sidecar, if one command wrote both
    caption: str
    is_reviewed: bool  # a person edited or approved the caption
    earlier_caption: str
    earlier_tags: dict[str, list[str]]  # an empty list for a tag that the file lacked


class _History(BaseModel):
    steps: list[EmbeddedStep]


def embedded_steps(tags: Tags) -> list[EmbeddedStep]:
    """The oldest first. A damaged record has none."""
    try:
        return _History.model_validate_json(as_bytes(tags.values.get(EMBEDDED_HISTORY, ""))).steps
    except ValidationError:
        return []


def last_human_caption(steps: list[EmbeddedStep]) -> str:
    """The newest caption on record that a person wrote or reviewed."""
    caption = steps[-1].caption if steps else ""
    for step in reversed(steps):
        if step.is_reviewed or step.caption != caption:
            break
        caption = step.earlier_caption
    return caption
