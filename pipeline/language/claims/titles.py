"""A person's title or role against the story's.

People have several roles, and a caption may use any, in any words. So a role is contradicted only if the story gives
the person one that shuts it out, or gives it to someone else.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..brief import Person, Role
from ..brief.lexicon import INITIALLED_TITLES, SHORT_TITLES, person_noun, plain
from .claim import Claim
from .parsed_caption import Named, ParsedCaption

# No one holds two posts of one set at a time. Words that are joined by "=" name one post.
_EXCLUSIVE = [
    "president governor mayor senator representative=congressman=congresswoman=assemblyman=assemblywoman=delegate "
    "councilman=councilwoman=councillor=councilor=councilmember=alderman=alderwoman treasurer auditor=comptroller "
    "sheriff judge=justice=magistrate minister=secretary=chancellor=premier ambassador commissioner=supervisor coroner "
    "prosecutor=attorney chief=superintendent principal clerk marshal",
    "private corporal sergeant lieutenant captain major colonel general admiral commander constable inspector "
    "superintendent chief sheriff",
    "king queen prince princess duke duchess emperor",
    "pope cardinal archbishop bishop priest=father=reverend=pastor=vicar=minister rabbi imam deacon",
    "goalkeeper=goalie=keeper=goaltender defender=defenseman=defenceman=fullback midfielder striker=forward=winger "
    "coach=manager referee=umpire quarterback receiver linebacker cornerback kicker pitcher catcher shortstop "
    "outfielder guard center=centre bowler batter=batsman wicketkeeper owner",
    "chairman=chairwoman=chair=chairperson executive treasurer",
    "principal=headteacher=headmaster=headmistress superintendent teacher student=pupil",
    "prosecutor defendant judge juror witness",
]
_POSTS = [{word: post for post in posts.split() for word in post.split("=")} for posts in _EXCLUSIVE]
_LEADERS = frozenset(["leader", "chief", "head", "boss", "official", "executive", "officer"])  # said loosely of many
_DEPUTY = frozenset(["vice", "deputy", "assistant", "associate", "lieutenant", "shadow"])
_PAST = frozenset(["former", "ex", "then", "retired", "onetime", "outgoing", "late", "previous", "incoming", "future"])
# Before these, a word says which post it is: health or defense minister.
_WITH_PORTFOLIO = frozenset(
    ["minister", "secretary", "officer", "commissioner", "chief", "leader", "attorney", "professor", "teacher"]
)
_FILLERS = frozenset(
    [
        "a",
        "an",
        "the",
        "of",
        "for",
        "at",
        "in",
        "and",
        "s",
        "state",
        "city",
        "county",
        "national",
        "federal",
        "regional",
        "local",
        "senior",
        "top",
        "new",
        "acting",
        "interim",
        "us",
        "u",
        "uk",
        "chief",
        "longtime",
        "veteran",
    ]
)


class _Post(NamedTuple):
    role: Role
    heads: frozenset[str]  # the nouns for a person in it
    field: frozenset[str]  # the common words that narrow them: "health", "minority"
    words: frozenset[str]


def _post(role: Role) -> _Post:
    text = re.split(r" (?:at|in|with|from) ", plain(role.text))[0]
    pieces = re.findall(r"[a-z]+", re.sub(r"\w+'s\b", "", text))
    words = " ".join(INITIALLED_TITLES.get(word) or SHORT_TITLES.get(word) or word for word in pieces).split()
    head = plain(role.head).rpartition("-")[2]
    head = SHORT_TITLES.get(head) or next(
        (word for word in reversed(INITIALLED_TITLES.get(head, head).split()) if person_noun(word)), head
    )
    before = words[: words.index(head)] if head in words else []
    joined = [word for at, word in enumerate(words) if person_noun(word) and "and" in words[max(0, at - 3) : at + 2]]
    names = {plain(token.text) for token in role.span or () if token.ent_type_ in ("GPE", "NORP", "LOC", "DATE")}
    of_what = words[len(before) + 1 :] if head in ("minister", "secretary", "professor") else []
    field = {*before, *of_what} - _FILLERS - _PAST - names
    return _Post(role, frozenset([head, *joined]), frozenset(field), frozenset(words))


def _are_related(one: str, other: str) -> bool:
    nouns = [person_noun(word) for word in (one, other)]
    is_listed = any(noun and word in noun.related for noun, word in zip(nouns, (other, one), strict=True))
    is_one_post = any(one in posts and posts[one] == posts.get(other) for posts in _POSTS)
    return one[:6] == other[:6] or is_one_post or (is_listed and not _are_exclusive(one, other))


def _are_exclusive(one: str, other: str) -> bool:
    return any(one in posts and other in posts and posts[one] != posts[other] for posts in _POSTS)


def _differs_in_field(said: _Post, told: _Post) -> bool:
    """As a president and a vice president do, or a health and a defense minister."""
    if not said.heads & told.heads:
        return False
    if bool(said.field & _DEPUTY) != bool(told.field & _DEPUTY) and not said.heads & _LEADERS - {"chief"}:
        return True
    shared = {word[:5] for word in said.field} & {word[:5] for word in told.field}
    mine, theirs = ({word for word in post.field if word[:5] not in shared} for post in (said, told))
    is_formal = (
        said.heads & (_WITH_PORTFOLIO - _LEADERS)
        or all(post.role.head[0].isupper() for post in (said, told))
        or "chief" in said.words & told.words
    )
    return bool(said.heads & _WITH_PORTFOLIO and is_formal and mine and theirs and len(shared) <= len(mine))


def _agrees(said: _Post, told: _Post) -> bool:
    related = any(_are_related(one, other) for one in said.heads for other in told.heads)
    return (related or said.heads <= told.words) and not _differs_in_field(said, told)


def _shuts_out(said: _Post, told: _Post) -> bool:
    if _differs_in_field(said, told):
        return True
    pairs = [(one, other) for one in said.heads for other in told.heads]
    is_loose = said.role.head.islower() and said.heads <= _LEADERS and not said.field & {"police", "fire", "chief"}
    groups = [{noun.group for word in pair if (noun := person_noun(word))} for pair in pairs]
    is_courtesy = any(
        post.heads & {"doctor", "professor", "reverend"} and post.role.is_title and len(post.words) == 1
        for post in (said, told)
    )
    are_trades = (
        all(group == {"trade"} for group in groups) and not is_courtesy and not any(_are_akin(*pair) for pair in pairs)
    )
    return not is_loose and (any(_are_exclusive(*pair) for pair in pairs) or are_trades)


def _are_akin(one: str, other: str) -> bool:
    """A singer may well be a guitarist too, and a historian a writer."""
    broad = [{word, *noun.related} if (noun := person_noun(word)) else set() for word in (one, other)]
    kinds = [
        {"musician", "performer", "artist", "writer"},
        {"scientist", "scholar", "academic", "writer", "engineer", "researcher"},
        {"serviceman", "lawman"},
    ]
    return any(broad[0] & kind and broad[1] & kind for kind in kinds) or "officer" in (one, other)


def _holder(said: _Post, person: Person, caption: ParsedCaption) -> tuple[Person, Role] | None:
    """Someone else to whom the story gives this very post."""
    is_single = (
        said.heads
        & {
            "director",
            "president",
            "chairman",
            "chairwoman",
            "chair",
            "manager",
            "captain",
            "owner",
            "founder",
            "sponsor",
            "organizer",
            "organiser",
            "principal",
            "coach",
            "executive",
        }
        or said.role.head[0].isupper()
        or "chief" in said.words
        or "head" in said.words
    )
    for other in caption.brief.people if is_single else []:
        for told in map(_post, other.descriptions if other is not person else []):
            text = plain(told.role.text)
            if (
                said.heads & told.heads
                and all(word[:5] in text for word in said.field)
                and all(
                    word[:5] in plain(told.role.sentence) or word in told.words
                    for word in said.words - _FILLERS
                    if person_noun(word) is None and not said.role.is_title
                )
                and not (told.words & _PAST or _differs_in_field(said, told))
            ):
                is_bare = (
                    not said.field
                    and not said.role.is_title
                    and len(said.words - _FILLERS) > 1
                    and not (said.words - _FILLERS - said.heads) & told.words
                )
                if not is_bare and not said.heads & {"doctor", "professor", "sir", "dame", "reverend"}:
                    return other, told.role
    return None


def _check(role: Role, named: Named, caption: ParsedCaption) -> Claim:
    words, person, said = caption.words(role.span, "role"), named.person, _post(role)
    posts = [_post(each) for each in person.descriptions] if person else []
    if agreeing := next((told.role for told in posts if _agrees(said, told)), None):
        return words.supported(agreeing.sentence) if agreeing.sentence else words.given(agreeing.text)
    if person is None or not posts or said.words & _PAST or role.text.startswith("who "):
        return words.unverified("The story does not give this role.")
    present = [told for told in posts if not told.role.text.startswith("who ")]
    if caption.is_old_photo and re.search(r"\bthen\b", caption.doc.text):
        present = []
    is_also_told = any(
        re.search(rf"\b{head}\b", plain(each.text)) for each in person.sentences for head in said.heads
    ) and not _holder(said, person, caption)
    for told in present:
        if _differs_in_field(said, told) or (
            _shuts_out(said, told) and not is_also_told and not (told.words & {"former", "ex"})
        ):
            source = "The story has" if told.role.sentence else "The roster has"
            fits = told.role.is_printable and told.role.is_title == role.is_title
            return words.contradicted(
                f"{source} {person.name} as {told.role.text}.",
                told.role.sentence or told.role.text,
                told.role.text if fits else None,
            )
    if present and (holder := _holder(said, person, caption)):
        reason = f"The story says that of {holder[0].name}, and has {person.name} as {present[0].role.text}."
        return words.contradicted(reason, holder[1].sentence or holder[1].text)
    return words.unverified(f"The story has {person.name} as {posts[0].role.text}.", posts[0].role.sentence)


def check_roles(caption: ParsedCaption) -> Iterator[Claim]:
    for named in caption.names:
        yield from (_check(role, named, caption) for role in named.roles)
