"""Whom a photo's free text names, where no field lists its people."""

from ..language.brief.mentions import IS_PERSON, find_mentions
from ..language.brief.parsing import parse
from ..language.credits import split_credit


def named_people(text: str) -> list[str]:
    """Not the photographer in its credit. The parser goes by capitals, so a text of capitals alone is recased."""
    words = split_credit(text)[0].strip()
    mentions = find_mentions(parse(words.title() if words.isupper() else words)) if words else []
    return [mention.name for mention in mentions if mention.weight >= IS_PERSON]
