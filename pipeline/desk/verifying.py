"""The way to check a caption from Python. It loads no captioning model."""

from collections.abc import Mapping
from typing import NamedTuple

from ..core.errors import NewscapError
from ..core.story import Facts
from ..language.brief import make_brief
from ..language.claims import Claim, Judge, check_claims
from .evidence import claim_warnings
from .given_facts import given_facts
from .intake import read_story

LONGEST_CAPTION = 10_000  # characters


class Verified(NamedTuple):
    claims: list[Claim]
    warnings: list[str]  # what is not contradicted, but must not pass in silence


class Verifier:
    """With `endpoint` and `model`, a large model on that OpenAI-compatible server judges what the checks leave open."""

    def __init__(self, endpoint: str | None = None, model: str | None = None) -> None:
        if bool(endpoint) != bool(model):
            raise NewscapError("to have a large model judge, give both the server's endpoint and the model's name")
        self._judge: Judge | None = None
        if endpoint and model:
            from ..core.chat import ChatServer  # its client is slow to import

            self._judge = ChatServer(endpoint, model)

    def check(self, caption: str, story: object, facts: Facts | Mapping[str, object] | None = None) -> Verified:
        if not isinstance(caption, str) or len(caption) > LONGEST_CAPTION:
            raise NewscapError(f"a caption is text of at most {LONGEST_CAPTION:,} characters")
        claims = check_claims(caption, make_brief(read_story(story), given_facts(facts)), self._judge)
        return Verified(claims, claim_warnings(claims))


def verify(
    caption: str,
    story: object,
    *,
    facts: Facts | Mapping[str, object] | None = None,
    endpoint: str | None = None,
    model: str | None = None,
) -> list[Claim]:
    """What a caption claims, and whether its story and its photo's facts support or contradict each claim.

    `story` is text, HTML, the Path of a story's file, or a mapping with `headline`, `body` and `date`.
    `facts` may have `people` (from left to right), `place`, `date` and `credit`.
    """
    return Verifier(endpoint, model).check(caption, story, facts).claims
