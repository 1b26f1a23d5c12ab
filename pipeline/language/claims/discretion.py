"""What a caption may not print, true or not: the name of someone who is not to be named, or a contact detail."""

import re
from collections.abc import Iterator

from ..notes import Discretion, has_contact_detail, mentions
from .claim import Claim, Words
from .parsed_caption import ParsedCaption


def check_discretion(parsed: ParsedCaption, discretion: Discretion) -> Iterator[Claim]:
    caption = parsed.text
    allowed = [found.span() for name in discretion.facts.people for found in re.finditer(re.escape(name), caption)]
    instruction = " ".join(discretion.instructions)
    for named in parsed.names if discretion.names_nobody else []:  # the protected name may be only in the note
        if not any(mentions(named.mention.name, person) for person in discretion.withheld):
            reason = "An instruction with the photo forbids naming someone, and does not say whom."
            yield parsed.words(named.mention.span, "withheld").contradicted(reason, instruction)
    for run in re.finditer(r"[^\W\d_]+", caption):
        is_withheld = not run[0].islower() and any(mentions(run[0], person) for person in discretion.withheld)
        if is_withheld and not any(start <= run.start() < end for start, end in allowed):
            reason = "An instruction with the photo says that this person is not to be named."
            yield Words(run[0], "withheld", *run.span()).contradicted(reason, instruction)
    for run in re.finditer(r"[\w.+-]{1,64}@[\w.-]*\w|\+?\(?\d[\d ()./-]{4,20}\d", caption):
        if has_contact_detail(caption[max(0, run.start() - 12) : run.end()]):
            yield Words(run[0], "withheld", *run.span()).contradicted(
                "This is a phone number or an e-mail address.", ""
            )
