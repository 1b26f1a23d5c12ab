"""A person's title or role against the story's.

People have several roles, and a caption may use any, in any words. So a role is contradicted only if the story gives
the person one that shuts it out, or gives it to someone else.
"""

import re
from collections.abc import Iterator

from ..brief import Person, Role
from ..brief.dictionaries import person_noun, plain, word_set
from .claim import Claim, Words
from .parsed_caption import Named, ParsedCaption
from .posts import Post, agrees, differs_in_field, post_of, shuts_out

# A story has one of each of these, so it cannot be two people's.
_SINGLE = word_set(
    "director president chairman chairwoman chair manager captain owner founder sponsor organizer organiser principal "
    "coach executive chief head treasurer administrator leader prosecutor judge curator author umpire referee"
)
# That one person has such a title says nothing of who else has it.
_OF_MANY = word_set(
    "senator representative congressman congresswoman councillor councilor councilman councilwoman councilmember "
    "alderman member trustee commissioner supervisor officer detective professor"
)
_SIDES = (
    re.compile(r"\bprosecut|for the crown", re.IGNORECASE),
    re.compile(r"defen[cs]e (?:attorney|lawyer|counsel|barrister|solicitor)|^defending$|^mitigating$", re.IGNORECASE),
)
_PARTY = re.compile(r"(?:, | \()([RDI]-[A-Z][\w.]+)")
_LEAVES_OFFICE = re.compile(r"resign|retir|step(?:s|ped|ping)? down|quit|fired|sacked|oust|\bdie[ds]|succe(?:ed|ssor)")


def _is_very_post(said: Post, told: Post) -> bool:
    """Whether the story's words have all that the caption's have."""
    is_named = all(word[:5] in plain(told.role.text) for word in said.field if said.role.is_title)
    others = (word for word in said.telling_words if not person_noun(word))
    is_in_sentence = all(word[:5] in plain(told.role.sentence) or word in told.words for word in others)
    is_same = said.heads & told.heads and said.is_past == told.is_past and not differs_in_field(said, told)
    return bool(is_same) and (is_in_sentence or (is_named and said.role.is_title))


def _other_holder(said: Post, person: Person, caption: ParsedCaption) -> tuple[Person, Role] | None:
    is_single = said.is_formal or (
        said.words & _SINGLE and (said.field or not said.heads & {"leader", "head", "chief"})
    )
    is_trade = (noun := person_noun(said.role.head)) and noun.group == "trade"
    held = (
        (other, role)
        for other in caption.brief.people
        for role in (other.descriptions if other is not person else [])
        # "The conductor" is the story's only one.
        if (is_single or (is_trade and role.text.startswith("the "))) and _is_very_post(said, post_of(role))
    )
    return None if said.is_form_of_address else next(held, None)


def _contradicted(words: Words, role: Role, told: Role, person: Person) -> Claim:
    source = "The story has" if told.sentence else "The roster has"
    fits = told.is_printable and told.is_title == role.is_title
    reason = (
        f"{source} {person.name} as {told.text}."
        if told.is_title or " " not in told.text or not told.text.startswith("who ")
        else f"{source} {person.name}, {told.text}."
    )
    return words.contradicted(reason, told.sentence or told.text, told.text if fits else None)


def _is_out_of_date(said: Post, told: Post, caption: ParsedCaption) -> bool:
    """ "Mayor" of a former mayor in a new photo, or "former mayor" of one who is still in office."""
    if (
        not said.heads & told.heads
        or said.is_of_another_time
        or told.is_of_another_time
        or (not said.is_formal and not said.words & _SINGLE)
    ):
        return False
    if said.is_past:
        is_in_office = not told.is_past and re.search(r"\bsa(?:id|ys)\b", told.role.sentence)  # not just in its history
        return (
            bool(is_in_office) and "retired" not in said.words and not _LEAVES_OFFICE.search(caption.brief.story.body)
        )
    is_new_photo = (
        caption.photo_when.date and not caption.is_old_photo and caption.photo_when.date == caption.brief.story_date
    )
    return bool(told.words & {"former", "ex"} and is_new_photo)


def _other_side(role: Role, person: Person) -> str:
    """The sentence that has a lawyer on the other side in court, if none has them on this one."""
    surname = re.escape(person.name.split()[-1])
    told = [(each.text, each.sentence) for each in person.descriptions if each.sentence]
    told += [
        (found[1], each.text)
        for each in person.sentences
        if (found := re.search(rf"{surname}(?: [KQ]C)?, ([a-z ]{{1,24}}),", each.text))
    ]
    for side, other in (_SIDES, _SIDES[::-1]):
        if side.search(role.text) and "former" not in role.text.lower() and not any(side.search(t) for t, _ in told):
            return next((sentence for text, sentence in told if other.search(text) and "former" not in text), "")
    return ""


def _check(role: Role, words: Words, person: Person, caption: ParsedCaption) -> Claim:
    if not caption.is_old_photo and (sentence := _other_side(role, person)):
        return words.contradicted("The story has this lawyer on the other side.", sentence)
    said, posts = post_of(role), [post_of(each) for each in person.descriptions]
    if agreeing := [told for told in posts if agrees(said, told)]:
        source = agreeing[0].role
        if all(_is_out_of_date(said, each, caption) for each in agreeing):
            return _contradicted(words, role, source, person)
        return words.supported(source.sentence) if source.sentence else words.given(source.text)
    is_of_then = said.is_of_another_time or (caption.is_old_photo and re.search(r"\b[Tt]hen\b", caption.doc.text))
    # What someone was says nothing against what they are, and a verb ("who owns") is no post.
    rivals = [told for told in posts if told.is_past == said.is_past and person_noun(told.role.head)]
    if is_of_then or not person_noun(role.head):
        return words.unverified("The story does not give this role.")
    holder = _other_holder(said, person, caption)
    is_also_told = any(re.search(rf"\b{head}\b", plain(each.text)) for each in person.sentences for head in said.heads)
    for told in rivals:
        if differs_in_field(said, told) or (shuts_out(said, told) and (holder or not is_also_told)):
            return _contradicted(words, role, told.role, person)
    if holder and (said.heads <= _OF_MANY and not said.field):
        holder = None
    if holder and (own := [told.role for told in posts if person_noun(told.role.head) and not told.is_form_of_address]):
        reason = f"The story says that of {holder[0].name}, and has {person.name} as {own[0].text}."
        return words.contradicted(reason, holder[1].sentence or holder[1].text)
    return words.unverified("The story does not give this role.", posts[0].role.sentence if posts else "")


def _check_party(named: Named, caption: ParsedCaption) -> Iterator[Claim]:
    """The letter of "Ann Lee, D-Ohio"."""
    said, name = _PARTY.match(named.mention.text_after), named.mention.span
    for sentence in named.person.sentences if said and named.person else []:
        if said and (told := re.search(re.escape(name[-1].text) + _PARTY.pattern, sentence.text)):
            words = caption.words((name.end_char + said.start(1), name.end_char + said.end(1)), "role")
            is_same = said[1][0] == told[1][0]
            yield (
                words.supported(sentence.text)
                if is_same
                else words.contradicted(f"The story has {told[1]}.", sentence.text, told[1])
            )
            return


def check_roles(caption: ParsedCaption) -> Iterator[Claim]:
    for named in caption.names:
        yield from _check_party(named, caption)
        for role in named.roles:
            words = caption.words(role.span or named.mention.span, "role")
            yield _check(role, words, named.person, caption) if named.person else words.unverified()
