"""Cutting off a credit that a language model made up."""

import re

from ...language.credits import split_credit

# It opens a sentence or a clause, which "holds a photograph taken by" does not.
_CREDIT_IN_PROSE = re.compile(
    r"(?:^|(?<=[.!?]) |, |—)(?i:(?:(?:the|this|a) )?(?:photo(?:graph)?|picture) (?:was |is )?taken by )"
)
# Where a credit may end though the text goes on. Brackets with no slash may be an aside, as in "Mr. (now Sir) Bo Li".
_STOP = re.compile(r"(?:[.!?]|/[^()]*\))(?= [A-Z])")


def without_credit(caption: str) -> str:
    """Up to its first credit. A model is never told the credit, so one that it writes names the wrong person."""
    if told := _CREDIT_IN_PROSE.search(caption):
        caption = caption[: told.start()]
    for stop in _STOP.finditer(caption):
        before, credit = split_credit(caption[: stop.end()])
        if credit:
            return before
    return split_credit(caption)[0]
