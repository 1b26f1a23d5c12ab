"""How two roles stand to each other: the same post in other words, two that shut each other out, or neither."""

import re
from typing import TYPE_CHECKING, NamedTuple

from ..brief import Role
from ..brief.dictionaries import INITIALLED_TITLES, SHORT_TITLES, person_noun, plain, word_set

if TYPE_CHECKING:
    from spacy.tokens import Token

_CHAIR = "chairman=chairwoman=chair=chairperson"
_SPOKESMAN = "spokesman=spokeswoman=spokesperson"
# No one holds two posts of one line at a time. Words that are joined by "=" name one post.
_EXCLUSIVE = [
    "president governor mayor senator representative=congressman=congresswoman=assemblyman=assemblywoman=delegate "
    "councilman=councilwoman=councillor=councilor=councilmember=alderman=alderwoman treasurer auditor=comptroller "
    "sheriff judge=justice=magistrate minister=secretary=chancellor=premier ambassador commissioner=supervisor coroner "
    f"prosecutor=attorney chief=superintendent principal clerk marshal {_SPOKESMAN}",
    "private corporal sergeant lieutenant captain major colonel general admiral commander constable inspector "
    "superintendent chief sheriff commissioner mayor",
    "king queen prince princess duke duchess emperor",
    "pope cardinal archbishop bishop priest=father=reverend=pastor=vicar=minister rabbi imam deacon",
    "goalkeeper=goalie=keeper=goaltender defender=defenseman=defenceman=fullback midfielder striker=forward=winger "
    "coach=manager referee=umpire quarterback receiver linebacker cornerback kicker pitcher catcher shortstop "
    "outfielder guard center=centre bowler batter=batsman wicketkeeper owner president",
    f"coach captain=skipper referee=umpire president={_CHAIR}",
    f"{_CHAIR} executive treasurer secretary {_SPOKESMAN}",
    f"director {_SPOKESMAN} treasurer mayor governor senator judge",
    "president provost chancellor dean registrar librarian",
    "principal=headteacher=headmaster=headmistress superintendent teacher student=pupil",
    "professor=lecturer student=undergraduate=candidate",
    "prosecutor defendant judge juror witness",
    "judge=magistrate=justice barrister=solicitor=lawyer=attorney=counsel",
]
_POSTS = [{word: post for post in line.split() for word in post.split("=")} for line in _EXCLUSIVE]
# Trades that one person often has together.
_AKIN = [
    word_set("musician performer artist writer"),
    word_set("scientist scholar academic writer engineer researcher"),
    word_set("serviceman lawman officer"),
    word_set("lawyer attorney barrister solicitor counsel prosecutor"),
]
_LOOSE = word_set("leader chief head boss official executive officer")  # said of many, unless in capitals
_DEPUTY = {"vice": "deputy"} | {word: word for word in word_set("deputy assistant associate lieutenant shadow")}
_PAST = word_set("former ex retired onetime previous")
_OF_ANOTHER_TIME = word_set("then outgoing retiring late incoming future elect")
# Beside these, a word says which post it is: a health or a defense minister.
_WITH_PORTFOLIO = word_set("minister secretary commissioner attorney professor teacher officer chief leader")
_FILLERS = word_set(
    "a an the of for at in and s state city county national federal regional local senior top new acting interim us u "
    "uk chief longtime veteran"
)
_SAME_FIELDS = {"defence": "defense", "finance": "financial", "treasury": "financial", "home": "interior"}
_FIELD_ADJECTIVES = word_set("foreign interior prime financial executive medical scientific legal technical")
# An organisation has a director of each.
_DIRECTORATES = [
    word_set(words)
    for words in (
        "general managing executive",
        "artistic creative music musical",
        "finance financial",
        "technical technology",
        "medical clinical",
        "marketing communications",
        "athletic athletics sporting sports",
    )
]
_STEM = 5  # letters, as "biology" and "biologist" share


class Post(NamedTuple):
    role: Role
    heads: frozenset[str]  # the nouns for a person in it
    field: frozenset[str]  # the common words that narrow them: "health", "minority"
    words: frozenset[str]

    @property
    def is_past(self) -> bool:
        return bool(self.words & _PAST) or self.role.text.startswith(("who was", "who served", "who worked"))

    @property
    def is_of_another_time(self) -> bool:
        return bool(self.words & _OF_ANOTHER_TIME)

    @property
    def is_formal(self) -> bool:
        """Whether its noun has a capital, and not just for starting a sentence."""
        return self.role.head[:1].isupper() and self.role.head in self.role.text

    @property
    def is_form_of_address(self) -> bool:
        """ "Dr." and "Sir" go with any work."""
        return self.role.is_title and self.words <= word_set("doctor professor sir dame reverend chief lord lady")

    @property
    def telling_words(self) -> frozenset[str]:
        return self.words - _FILLERS - _PAST


def _narrows_nothing(token: "Token") -> bool:
    """As "Polish" and "embattled" do, before "minister"."""
    is_remark = token.tag_ in ("VBN", "VBD") or (token.pos_ == "ADJ" and token.lower_ not in _FIELD_ADJECTIVES)
    return token.ent_type_ in ("GPE", "NORP", "LOC", "DATE") or (is_remark and token.lower_ not in _DEPUTY)


def post_of(role: Role) -> Post:
    text = re.split(r" (?:at|in|with|from) ", plain(role.text))[0]
    pieces = re.findall(r"[a-z]+", re.sub(r"\w+'s\b", "", text))
    words = " ".join(INITIALLED_TITLES.get(word) or SHORT_TITLES.get(word) or word for word in pieces).split()
    head = plain(role.head).rpartition("-")[2]
    head = SHORT_TITLES.get(head) or INITIALLED_TITLES.get(head, head).partition(" of ")[0].split()[-1]
    before = words[: words.index(head)] if head in words else []
    after = words[len(before) + 1 :] if head in ("minister", "secretary", "professor", "commissioner") else []
    joined = [word for at, word in enumerate(words) if person_noun(word) and "and" in words[max(0, at - 3) : at + 2]]
    names = {plain(token.text) for token in role.span or () if _narrows_nothing(token)}
    field = {_SAME_FIELDS.get(word, word) for word in {*before, *after} - _FILLERS - _PAST - _OF_ANOTHER_TIME - names}
    return Post(role, frozenset([head, *joined]), frozenset(field), frozenset(words))


def _broader(word: str) -> set[str]:
    noun = person_noun(word)
    return {word, *noun.related} if noun else {word}


def _are_exclusive(one: str, other: str) -> bool:
    lines = [posts for posts in _POSTS if one in posts and other in posts]
    return bool(lines) and all(posts[one] != posts[other] for posts in lines)


def _are_related(one: str, other: str) -> bool:
    is_one_post = any(one in posts and posts[one] == posts.get(other) for posts in _POSTS)
    is_listed = one in _broader(other) or other in _broader(one)
    return one[:6] == other[:6] or is_one_post or (is_listed and not _are_exclusive(one, other))


def _are_other_trades(one: str, other: str) -> bool:
    are_trades = all((noun := person_noun(word)) and noun.group == "trade" for word in (one, other))
    return are_trades and not any(_broader(one) & kind and _broader(other) & kind for kind in _AKIN)


def _is_of_another_body(said: Role, told: Role) -> bool:
    """The same words but for one name: "dean of the School of Law" and "dean of the School of Music"."""
    mine, theirs = (re.split(r" (?:of|for) ", role.text, maxsplit=1)[-1].split() for role in (said, told))
    if len(mine) != len(theirs) or not all(re.search(" (?:of|for) ", role.text) for role in (said, told)):
        return False
    pairs = [(one, other) for one, other in zip(mine, theirs, strict=True) if plain(one)[:4] != plain(other)[:4]]
    are_names = len(pairs) == 1 and all(word.istitle() for word in pairs[0])
    has_frame = len([word for word in mine if word.istitle()]) > 1
    return are_names and has_frame and plain(pairs[0][0]) not in plain(told.sentence)


def differs_in_field(said: Post, told: Post) -> bool:
    """As a president and a vice president do, or a health and a defense minister."""
    if not said.heads & told.heads:
        return False
    if _is_of_another_body(said.role, told.role):
        return True
    held = [{kind for kind in _DIRECTORATES if kind & post.words} for post in (said, told)]
    if "director" in said.heads & told.heads and all(held) and not held[0] & held[1]:
        return True
    ranks = [{_DEPUTY[word] for word in post.field if word in _DEPUTY} for post in (said, told)]
    is_generic = not said.is_formal and not said.field and bool(said.heads & (_LOOSE | {"professor", "attorney"}))
    if ranks[0] != ranks[1] and not is_generic and (ranks[0] or not said.heads & {"professor", "attorney"}):
        return True
    mine, theirs = ({word[:_STEM] for word in post.field if word not in _DEPUTY} for post in (said, told))
    is_exact = not said.heads & _LOOSE or (said.is_formal and told.is_formal) or "chief" in said.words & told.words
    are_apart = mine - theirs and theirs - mine and len(mine & theirs) <= len(mine - theirs)
    return bool(said.heads & _WITH_PORTFOLIO and is_exact and are_apart)


def agrees(said: Post, told: Post) -> bool:
    is_related = any(_are_related(one, other) for one in said.heads for other in told.heads)
    is_within = all(any(head[:_STEM] == word[:_STEM] for word in told.words) for head in said.heads)
    return (is_related or is_within) and not differs_in_field(said, told)


def shuts_out(said: Post, told: Post) -> bool:
    if differs_in_field(said, told):
        return True
    if (
        said.heads <= _LOOSE
        and not said.is_formal
        and not said.field & {"police", "fire"}
        and "executive" not in said.words
    ):
        return False
    if said.is_form_of_address or told.is_form_of_address:
        return False
    if any("commander" in post.heads and not post.is_formal for post in (said, told)):
        return False  # of a unit, at any rank
    pairs = [(one, other) for one in said.heads for other in told.heads]
    return any(_are_exclusive(*pair) for pair in pairs) or all(_are_other_trades(*pair) for pair in pairs)
