"""What dictionaries say of a word: whether it stands for a person, is a title or a first name, or joins a surname."""

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from ..text.normalise import fold_accents

# The press's short titles. No sentence ends at one, and the checker compares the long form.
_SHORT_TITLES = (
    "adm:admiral amb:ambassador asst:assistant atty:attorney brig:brigadier capt:captain cdr:commander ch:chief "
    "cllr:councillor cmdr:commander col:colonel con:constable cpl:corporal det:detective dr:doctor fr:father "
    "const:constable engr:engineer "
    "gen:general gov:governor hon:honourable insp:inspector lt:lieutenant maj:major msgr:monsignor ofc:officer "
    "pfc:private pres:president prof:professor pvt:private rep:representative rev:reverend sec:secretary sen:senator "
    "sgt:sergeant spc:specialist supt:superintendent"
)
SHORT_TITLES = dict(pair.split(":") for pair in _SHORT_TITLES.split())
INITIALLED_TITLES = {
    "ceo": "chief executive",
    "cfo": "chief financial officer",
    "coo": "chief operating officer",
    "cto": "chief technology officer",
    "acp": "assistant commissioner of police",
    "dcp": "deputy commissioner of police",
    "dci": "detective chief inspector",
    "gp": "family doctor",
    "mep": "member of the european parliament",
    "mp": "member of parliament",
    "msp": "member of the scottish parliament",
    "pc": "police constable",
    "vp": "vice president",
}
# WordNet lacks these, or has a thing as their first sense.
_MORE_NOUNS = {
    "sport": "midfielder playmaker defenseman defenceman defender guard keeper batter fullback prop hooker",
    "trade": "medic paramedic barista pilot vet",
    "kin": "partner ex",
    "other": "head chair star substitute principal lead host great boss native alum veteran graduate senior junior "
    "freshman sophomore rookie general marshal sub pro trustee counsel councilmember lawmaker influencer justice "
    "critic expert",
}
_TITLE_KINDS = {"office", "military", "nobility", "academic", "religious", "salutation"}


class PersonNoun(NamedTuple):
    group: str  # harmful, kin, sport, trade or other
    related: frozenset[str] = frozenset()  # synonyms and broader words


@cache
def _person_nouns() -> dict[str, PersonNoun]:
    lines = Path(__file__).with_name("person_nouns.tsv").read_text(encoding="ascii").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    nouns = {word: PersonNoun(group, frozenset(related.split())) for word, group, related in rows}
    for group, words in _MORE_NOUNS.items():
        nouns |= {word: nouns.get(word, PersonNoun(group))._replace(group=group) for word in words.split()}
    return nouns


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@lru_cache(maxsize=65536)
def plain(word: str) -> str:
    """For comparing: without capitals, accents, curly apostrophes or a final full stop."""
    return fold_accents(word).casefold().replace("’", "'").rstrip(".")


@lru_cache(maxsize=65536)
def _readings(word: str) -> frozenset[str]:
    from nameparser import Lexicon

    readings = Lexicon.default().readings_of(word)
    return frozenset(str(label) for reading in readings for label in (reading.kind, reading.category))


def person_noun(word: str) -> PersonNoun | None:
    """Of a singular noun or a short title. "Co-founder" and "then-Mayor" go by their last part."""
    nouns = _person_nouns()
    last = plain(word).removesuffix("-elect").removesuffix("-in-chief").removesuffix("-in-law").rpartition("-")[2]
    for form in (plain(word).replace("-", ""), SHORT_TITLES.get(last, last)):
        if form in nouns:
            return nouns[form]
    is_chief_officer = len(last) == 3 and last[0] + last[2] == "co" and word.isupper()  # as a CIO is
    is_listed = (
        is_chief_officer
        or last in SHORT_TITLES
        or last in INITIALLED_TITLES
        or _readings(last) & {"occupation", "office"}
    )
    return PersonNoun("other") if is_listed or last.endswith(("ologist", "woman", "person")) else None


def is_title(word: str) -> bool:
    """An office, a rank or a form of address, which may stand before a surname alone."""
    last = plain(word).rpartition("-")[2]
    is_english = bool(person_noun(last)) or is_courtesy(last)  # the lexicon's foreign titles are names elsewhere
    return last in SHORT_TITLES or last in INITIALLED_TITLES or (is_english and bool(_readings(last) & _TITLE_KINDS))


def is_courtesy(word: str) -> bool:
    """As "Ms" and "Herr", which say nothing of who someone is."""
    is_listed = "salutation" in _readings(plain(word)) and plain(word) not in ("goodman", "master")
    return is_listed or plain(word) in ("alhaji", "alhaja", "hajia", "shri", "smt", "datuk")


def is_particle(word: str) -> bool:
    """As "van" and "bin"."""
    return word.lower() in ("ap", "y", "ben") or "particle" in _readings(word.lower())


def is_suffix(word: str) -> bool:
    """As "Jr." and "III"."""
    return plain(word) in ("jr", "sr", "jnr", "snr", "ii", "iii", "iv")


@cache
def _nicknames() -> dict[str, set[str]]:
    from nicknames import NickNamer

    names, others = NickNamer(), dict[str, set[str]]()
    for lookup in (names.nickname_lookup, names.canonical_lookup):
        for name, forms in lookup.items():
            others.setdefault(name, set()).update(forms)
    return others


def is_first_name(word: str) -> bool:
    """Only some thousands are known, most of them English."""
    return plain(word) in _nicknames() or "familiar" in _readings(plain(word))


def is_nickname(one: str, other: str) -> bool:
    """As Bill and William, in either order."""
    return plain(other) in _nicknames().get(plain(one), ())
