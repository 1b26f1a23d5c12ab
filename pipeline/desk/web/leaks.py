"""Words that a photo's instructions hold back, found in a text that an editor typed or kept."""

from ...core.errors import NewscapError
from ...core.story import Facts, Story
from ...language.brief import make_brief
from ...language.claims import check_claims
from ...language.notes import heed, part_note


def leaks(story: Story, facts: Facts, *texts: str) -> list[str]:
    """The names and contact details that the checker finds withheld, and any instruction that is repeated."""
    if not heed(facts).instructions:
        return []
    brief, everything = make_brief(story, facts), " ".join(" ".join(texts).split()).casefold()
    claims = [claim for text in texts if text for claim in check_claims(text, brief, reads_outcomes=False)]
    orders = [facts.instructions, part_note(facts.note)[1]]
    phrases = [order.strip(". ") for order in orders if " " in order]  # one word, such as "Minor", is just a word
    repeated = [phrase for phrase in phrases if phrase.casefold() in everything]
    return list(dict.fromkeys([*(claim.text for claim in claims if claim.kind == "withheld"), *repeated]))


def refuse_leaks(story: Story, facts: Facts, *texts: str) -> None:
    if leaks(story, facts, *texts):
        raise NewscapError("its caption or alt text has words that its instructions hold back")
