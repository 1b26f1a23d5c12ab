"""Writing with a large model: it writes the whole caption, the checker reads it, and it may try once more."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PIL import Image

from ...core.errors import NewscapError, StopBatch
from ...language.brief.parsing import language_of, parse
from ...language.claims import Claim, check_claims
from ...language.credits import split_credit
from ...language.notes import has_contact_detail
from ...language.style import Style
from ...language.style.filling import Parts, fill, holds, with_credit
from ...language.text.normalise import WORD
from ...language.wording.composing import compose
from ...language.wording.grammar import means_people
from ...language.wording.people_in_text import is_given, people_named
from ...language.wording.scene import Scene
from ...learning.family.model import Draft
from . import asking
from .assignment import Assignment
from .replies import Reply, read_reply

Ask = Callable[[str, Image.Image, dict[str, Any]], str]  # a request, its photo, and the shape of the answer


def _strangers(text: str, job: Assignment) -> list[str]:
    """The people whom the text names, and the facts do not."""
    brief = job.brief
    names = [each.name for each in people_named(parse(text), brief)] if text else []
    if language_of(text) != "en":
        # The parser takes many a foreign word for a name, above all at a sentence's start, but seldom two in a row.
        in_story = [person.name for person in brief.people if " " in person.name]
        names = [name for name in names if name in in_story or (" " in name and not text.startswith(name))]
    names = [name for name in names if not is_given(name, brief) and not holds(brief.facts.note, name)]
    printable = " ".join([*brief.facts.people, brief.facts.place])
    withheld = [word for person in job.discretion.withheld for word in person.split() if not holds(printable, word)]
    return list(dict.fromkeys([*names, *(word for word in withheld if word.istitle() and word in WORD.findall(text))]))


def _contradictions(text: str, job: Assignment) -> list[Claim]:
    """Those in the text itself. A fault in the facts, such as a name's spelling, is for the desk to settle."""
    claims = check_claims(text, job.brief) if text else []
    wrong = [claim for claim in claims if claim.verdict == "contradicted" and claim.end > claim.start]
    typed = " ".join(job.brief.facts.people)
    return [claim for claim in wrong if not (claim.suggestion and holds(typed, claim.text))]


def _faults(reply: Reply, job: Assignment) -> list[str]:
    """As the model is told them."""
    text = f"{reply.caption} {reply.context}".strip()
    contradicted = [*_contradictions(text, job), *_contradictions(reply.alt_text, job)]
    return [
        *(f"“{claim.text}”: {claim.reason}" for claim in contradicted),
        *(f"It names {name}, who is not in `people`." for name in _strangers(f"{text} {reply.alt_text}", job)),
        *(f"It does not name {name}." for name in job.brief.facts.people if not holds(text, name) and text.isascii()),
        *(["It has a phone number or an e-mail address."] if has_contact_detail(f"{text} {reply.alt_text}") else []),
    ]


def _printable(reply: Reply, job: Assignment) -> Reply:
    """A sentence that names a stranger or gives a contact detail is left out whole. The first cannot be."""

    def is_barred(text: str) -> bool:
        return bool(_strangers(text, job)) or has_contact_detail(text)

    first, *others = [each.text for each in parse(reply.caption).sents]
    if is_barred(first):
        raise NewscapError("the model twice wrote a name or a contact detail that the photo's facts do not allow")
    barred = next((each for each in others if is_barred(each)), None)
    caption = reply.caption[: reply.caption.index(barred, len(first))].strip() if barred else reply.caption
    is_unfit = is_barred(reply.alt_text) or _contradictions(reply.alt_text, job)  # no one marks claims in alt text
    return Reply(caption, "" if is_unfit else reply.alt_text, "" if is_barred(reply.context) else reply.context)


def _in_style(reply: Reply, job: Assignment, style: Style) -> str:
    brief = job.brief
    text, made_up = split_credit(reply.caption)  # it was told no credit
    text = text if made_up and re.search(r"[.!?][\"”’]?$", text) else reply.caption
    own_credit = (
        "" if brief.facts.credit and "credit" not in brief.facts.from_metadata else split_credit(brief.facts.note)[1]
    )
    if style.is_prose:
        credited = replace(brief, facts=replace(brief.facts, credit=own_credit or brief.facts.credit))
        return with_credit(text, credited, style)
    first, *others = parse(text).sents
    more = " ".join(each.text for each in others)
    if reply.context:
        return fill(Parts(text, reply.context, credit=own_credit), brief, style)
    has_people = any(map(means_people, parse(text)))
    return compose(Scene(first.text, more, credit=own_credit), has_people, brief, style, job.discretion)


def write_whole(job: Assignment, ask: Ask, style: Style, language: str | None, examples: Sequence[str]) -> Draft:
    """A contradiction that the second answer still has is left in it, for the desk to see marked."""
    request, shape = asking.request(job, style, language, examples), asking.schema(style)
    answer = ask(request, job.photo, shape)
    reply = read_reply(answer)
    if faults := _faults(reply, job):
        try:
            second = read_reply(ask(asking.second_request(request, answer, faults), job.photo, shape))
            reply = second if len(_faults(second, job)) <= len(faults) else reply
        except StopBatch:
            raise
        except NewscapError:
            pass  # the first answer may still be of use
        reply = _printable(reply, job)
    warnings = [] if reply.alt_text else ["The model wrote no alt text that can be used."]
    return Draft(_in_style(reply, job, style), alt_text=reply.alt_text, warnings=warnings)
