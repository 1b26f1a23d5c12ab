"""A photographer's rough words become a sentence. The photographer was there, so they count before what a model saw."""

import re
from typing import TYPE_CHECKING

from ..brief import Brief
from ..brief.dictionaries import person_noun
from ..brief.parsing import parse
from ..style import Style
from ..style.filling import holds
from .grammar import capitalised, is_plural, lacks_article, means_people, simple_present, subject_of, with_a
from .introductions import as_subject
from .people_in_text import is_given
from .scene import Scene, from_sight, with_people
from .sight import Sight

if TYPE_CHECKING:
    from spacy.tokens import Doc

NOTE_NOT_USED = "The note could not be made into a sentence: begin it with a verb, as in “cutting the ribbon”."

_LONGEST_DOER = 5  # words
# Nouns for something that goes on, so that a photo can be taken during it.
_OCCASION = re.compile(
    r"\w{3,}ing(?<!building)|ceremony|conference|rally|protest|march|vigil|game|match|race|final|session|practice|visit"
    r"|interview|tour|festival|parade|concert|service|launch|debate|event|party|show|fair|lesson|class|workshop|talk"
)


def _with_articles(doc: "Doc", start: int, brief: Brief) -> str:
    """The words from there on, with the articles that a note leaves out: "the" for what the story speaks of too."""
    words = [word.text_with_ws for word in doc]
    for noun in doc[start:]:
        first, is_told = noun.left_edge.i, holds(brief.story.body, noun.text)
        is_idiom = noun.head.lower_ in ("as", "by") or (noun.head.lower_ == "of" and not is_told)
        if noun.dep_ in ("nsubj", "nsubjpass", "dobj", "pobj") and lacks_article(noun) and not is_idiom:
            phrase = words[first] if first else words[first].lower()
            words[first] = f"the {phrase}" if is_told or noun.dep_ == "pobj" else with_a(phrase)
    return "".join(words[start:]).strip().removesuffix(".")


def _as_action(words: str, plural: bool, brief: Brief) -> str:
    """Words such as "cutting ribbon" as they follow a subject. Empty if they do not open with a verb."""
    words = re.sub(r"^(?:is|are) (?=\w+ing\b)", "", words)
    if not (first := re.match(r"[^\W\d_]+", words)):
        return ""
    verb_text = first[0].lower()
    stand_in = "They are" if verb_text.endswith("ing") else "She" if verb_text.endswith("s") else "They"
    doc, at = parse(f"{stand_in} {verb_text}{words[first.end() :]}."), len(stand_in.split())
    verb, following = doc[at], doc[at + 1]
    is_a_noun = following.lower_ in ("of", "ceremony") or (stand_in == "They" and verb.tag_ != "VBD" and not plural)
    if verb.pos_ not in ("VERB", "AUX") or verb.dep_ != "ROOT" or is_a_noun:
        return ""
    rest = _with_articles(doc, at + 1, brief)
    for joined in (each for each in verb.conjuncts if each.tag_ == "VBG" and doc[each.i - 1].lower_ == "and"):
        rest = rest.replace(f"and {joined.text}", f"and {simple_present(joined.lower_, plural)}", 1)
    return f"{verb_text if stand_in == 'They' else simple_present(verb_text, plural)}{verb.whitespace_}{rest}".strip()


def _as_occasion(words: str, brief: Brief) -> str:
    """Words such as "ribbon cutting" or "at the opening" as they end a sentence. Empty if they are neither."""
    small = words[0].lower() + words[1:] if words[1:].islower() and words.split()[0] not in brief.story.body else words
    if (doc := parse(f"She is {small}."))[2].pos_ == "ADP":
        return _with_articles(doc, 2, brief)
    phrase = small.split(",")[0].removeprefix("the ")
    nouns = re.split(r" (?:at|in|on|of|for|with|about|against|outside) ", phrase)[0].split()
    if not nouns or len(nouns) > 3 or not _OCCASION.fullmatch(nouns[-1]):
        return ""
    return f"during {phrase}" if nouns[0] in ("a", "an", "his", "her", "their") else f"during the {phrase}"


def _doer_and_action(note: str, brief: Brief) -> str:
    """The sentence of a note that opens with who it is: "lee speaking", "crews clear debris". Else empty."""
    words = note.split()
    for length in range(min(_LONGEST_DOER, len(words) - 1), 0, -1):
        doer, rest = " ".join(words[:length]).rstrip(","), " ".join(words[length:])
        doc = parse(f"I saw {doer}.")
        if any(word.pos_ in ("VERB", "ADP") and not word.is_title for word in doc[2:]):
            continue
        noun, person = doc[-2], brief.person(doer.title())
        if person and " " not in doer and is_given(doer.title(), brief):
            doer, plural = brief.facts.people[brief.shown.index(person)] if person in brief.shown else doer, False
        elif person or brief.people_in(doer):
            plural = " and " in doer
        elif means_people(noun) or person_noun(noun.lower_):
            doer, plural = _with_articles(parse(f"I saw {doer[0].lower()}{doer[1:]}."), 2, brief), is_plural(noun)
        else:
            continue
        if action := _as_action(rest, plural, brief):
            return capitalised(f"{doer} {action}")
    return ""


def from_rough_note(note: str, sight: Sight, brief: Brief, style: Style) -> Scene:
    """A note that says nothing of what is happening leaves the scene to the model."""
    note, given = note.rstrip(". "), brief.facts.people
    sentence = _doer_and_action(note, brief)
    plural = len(given) > 1 if given else sight.is_plural
    if not sentence and (action := _as_action(note, plural, brief)):
        subject = as_subject(brief, style) if given else "people" if plural else "a person"
        return Scene(capitalised(f"{subject} {action}"))
    if not sentence and (occasion := _as_occasion(note, brief)) and (given or sight.subject):
        return Scene(from_sight(sight, brief, style, occasion))
    if not sentence and subject_of(doc := parse(f"{note}.")) is not None:
        sentence = capitalised(_with_articles(doc, 0, brief))
    if not sentence and not given:
        return Scene(capitalised(note))  # "flood damage on Main Street" is a caption as it is
    if sentence and (text := with_people(sentence, brief, style)):
        return Scene(text)
    is_only_names = all(holds(" ".join(given), word) for word in note.split())
    return Scene(from_sight(sight, brief, style), warnings=[] if is_only_names else [NOTE_NOT_USED])
