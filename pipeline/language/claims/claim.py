"""One thing that a caption says, and what its sources make of it."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["supported", "unverified", "contradicted"]
Place = tuple[int, int]  # where some words start and end in the caption
NOWHERE: Place = (0, 0)


@dataclass(frozen=True)
class Claim:
    text: str  # the caption's own words; a fact's, if the claim is of that fact alone
    # name, spelling, person, order, role, age, place, date, weekday, number, legal, outcome, quotation, credit,
    # withheld, or unchecked for a check that was left out
    kind: str
    verdict: Verdict
    reason: str
    evidence: str = ""  # the story's sentence, or the fact
    start: int = 0  # `text` is caption[start:end]. They are equal if the caption does not have it
    end: int = 0
    suggestion: str | None = None  # the source's words, to put in place of `text`


@dataclass(frozen=True)
class Words:
    """Some words of a caption that wait for a verdict."""

    text: str
    kind: str
    start: int = 0
    end: int = 0

    def supported(self, evidence: str, reason: str = "The story says so.") -> Claim:
        return Claim(self.text, self.kind, "supported", reason, evidence, self.start, self.end)

    def given(self, fact: str) -> Claim:
        return self.supported(fact, "The photo's facts say so.")

    def unverified(self, reason: str = "Neither the story nor the photo's facts say so.", evidence: str = "") -> Claim:
        return Claim(self.text, self.kind, "unverified", reason, evidence, self.start, self.end)

    def contradicted(self, reason: str, evidence: str, suggestion: str | None = None) -> Claim:
        reason = reason[:-1] if reason.endswith("..") else reason  # after "Jr." or "Mo."
        return Claim(self.text, self.kind, "contradicted", reason, evidence, self.start, self.end, suggestion)


def left_out(reason: str) -> Claim:
    return Words("", "unchecked").unverified(reason)
