"""A caption's sentence of context: the story's own that bears most on this photo and its people, or none."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..brief import Brief, Person, Sentence
from ..brief.parsing import parse
from .grammar import GRAVE, capitalised, means_people
from .people_in_text import people_named, replaced

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

_FEWEST_WORDS, MOST_WORDS = 6, 36
_READ_SENTENCES = 200
_SHORT_STORY = 25  # sentences. A longer one may open with a scene, and not with its news
_KEY_WORDS = 12  # the story's commonest, which say what it is about
# A sentence's bearing on the photo is the sum of these.
_FOR_THE_HEADLINE, _FOR_THE_KEY_WORDS = 3.0, 3.0  # for having all their words
_FOR_A_WORD_OF_THE_SCENE, _FOR_THE_PERSON, _FOR_THE_OPENING = 0.6, 1.6, 1.8
_LEAST_BEARING, _LEAST_WITH_NO_FACTS = 1.8, 0.9  # with no facts, nothing else says what the photo is of

_NEVER_NEW = {"city", "town", "state", "country", "nation", "world", "government", "public", "police"}
_NOT_A_STATEMENT = re.compile(r"[\"“”:;()\[\]|]|https?:|www\.|\b(?:I|[Ww]e|[Mm]y|me|[Oo]ur|us|[Yy]our?)\b")
# Words that need the sentence before.
_LEANS_BACK = re.compile(
    r"^(?:But|And|So|Or|Yet|Still|However|Instead|Then|Now|Later|Meanwhile|Even|In (?:fact|addition|turn)"
    r"|For (?:example|instance)|As a result|Others?|Some|Most|Both|Neither|Each|One|That|If|Like|Unlike|Right)\b"
    r"|\b(?:[Tt]h(?:is|ese|ose)(?! (?:year|week|month))|[Ss]uch(?! as)|[Aa]lso|too|[Aa]nother|the same|the other"
    r"|[Hh]ere|(?<!^)there|either|as well|agreed?s?|added|adds|though|however|instead)\b"
)


def _content(words: Iterable["Token"]) -> set[str]:
    return {word.lemma_.lower() for word in words if word.pos_ in ("NOUN", "PROPN", "VERB", "ADJ") and not word.is_stop}


def _subject(sentence: Sentence) -> "Token | None":
    root = sentence.span.root
    has_tense = any(word.tag_ in ("VBZ", "VBP", "VBD", "MD") for word in (root, *root.lefts))
    subjects = root.children if root.lemma_ == "say" else root.lefts  # "Gone are the days" is no plain statement
    nouns = (word for word in subjects if word.pos_ in ("NOUN", "PROPN", "PRON", "NUM") and word.tag_ != "VBN")
    return next((word for word in nouns if word.dep_.startswith("nsubj")), None) if has_tense else None


def _people_in(words: Iterable["Token"], brief: Brief) -> set[Person]:
    return {person for word in words if (person := brief.referent(word))}


def _names_another(words: "Span", brief: Brief) -> bool:
    """Someone who is not in the photo, or a family such as "the Lees"."""
    is_unknown = any(word.ent_type_ == "PERSON" and word.tag_ == "NNPS" for word in words)
    return is_unknown or bool(_people_in(words, brief) - set(brief.shown))


def _is_left_open(word: "Token", known: set[str], brief: Brief) -> bool:
    """Whether the word is a "he", an "it" or a "the bill" that only an earlier sentence explains."""
    before = word.doc[word.sent.start : word.i]
    if word.lower_ == "him" or (word.lower_ == "her" and word.dep_ != "poss"):
        return True
    if word.lower_ in ("he", "she", "his", "her"):
        return not any(each.pos_ == "PROPN" and brief.referent(each) for each in before)
    if word.lower_ in ("it", "they", "its", "their", "them"):
        nouns = [each for each in before if each.pos_ in ("NOUN", "PROPN") and not brief.referent(each)]
        return not nouns or (word.head.dep_ == "ROOT" and word.dep_.startswith("nsubj"))
    is_definite = word.pos_ == "NOUN" and [each.lower_ for each in word.children] == ["the"]
    return is_definite and word.dep_ != "pobj" and word.lemma_.lower() not in known | _NEVER_NEW


def _stands_alone(sentence: Sentence, known: set[str], brief: Brief) -> bool:
    """A whole statement in the third person. `known` are the words that the caption's reader has already."""
    text, is_inverted = sentence.text, sentence.span[0].tag_ == "VBN" and sentence.span[1].lemma_ == "be"
    if is_inverted or _subject(sentence) is None:
        return False
    if not (text[0].isupper() and text.endswith(".")) or _NOT_A_STATEMENT.search(text):
        return False
    leans_back = _LEANS_BACK.search(text) or any(_is_left_open(word, known, brief) for word in sentence.span)
    return sentence.index == 0 or not leans_back


def _is_fair(sentence: Sentence, brief: Brief, has_people: bool) -> bool:
    """A reader takes whoever the caption speaks of for the person in the photo."""
    subject = _subject(sentence)
    is_of_someone = subject is not None and means_people(subject) and subject.tag_ == "NN"
    is_of_another = is_of_someone and subject is not None and brief.referent(subject) not in brief.shown
    return not (has_people and (is_of_another or _names_another(sentence.span, brief) or GRAVE.search(sentence.text)))


def _is_anothers_anecdote(sentence: Sentence, headline: set[str], brief: Brief) -> bool:
    """A paragraph that has brought in someone else is about them, unless it is the news that the headline gives."""
    is_the_news = sentence.index == 0 and 2 * len(_content(sentence.span) & headline) >= len(headline)
    is_of_the_photo = bool(_people_in(sentence.span, brief) & set(brief.shown))
    return _names_another(sentence.span.doc[: sentence.span.end], brief) and not (is_the_news or is_of_the_photo)


def _shortened(sentence: Sentence, brief: Brief) -> str:
    """The first sentence has said who its people are, so here they go by the story's short name."""
    text = " ".join(sentence.text.split())
    for named in reversed(people_named(parse(text), brief)):
        person, words = brief.person(named.name), named.name.split()
        if person and person in brief.shown and named.is_subject:
            in_story = [each for each in person.spellings if each in person.name.split()]
            text = replaced(text, [named], in_story[0] if in_story else words[-1] if len(words) == 2 else named.name)
    return capitalised(text)


def context_sentence(brief: Brief, scene: str, has_people: bool, most_words: int = MOST_WORDS) -> str:
    """`has_people` says whether the photo may show someone."""
    sentences = brief.sentences[:_READ_SENTENCES]
    headline = _content(parse(brief.story.headline.lower()))
    names = {word.lower() for person in brief.people for word in person.name.split()}
    uses = Counter(word for sentence in sentences for word in _content(sentence.span) - names)
    key_words = {word for word, count in uses.most_common(_KEY_WORDS) if count > 1}
    in_scene = _content(parse(f"{scene}. {brief.facts.place}")) - names
    known = headline | in_scene

    def bearing(sentence: Sentence) -> float:
        words, subject = _content(sentence.span), _subject(sentence)
        is_of_the_person = subject is not None and brief.referent(subject) in brief.shown
        is_elsewhere = any(each.label_ == "GPE" and not _content(each) <= known for each in sentence.span.ents)
        is_on_topic = bool(words & headline) or len(words & key_words) > 1
        is_news = bool(words & headline - key_words or len(words & headline) > 1 or len(sentences) < _SHORT_STORY)
        is_aside = bool(_people_in(sentence.span, brief) & set(brief.shown)) and sentence.index > 0
        if not is_of_the_person and (
            is_aside or (is_elsewhere and sentence.index > 0) or (key_words and not is_on_topic)
        ):
            return 0
        return (
            _FOR_THE_HEADLINE * len(words & headline) / max(len(headline), 3)
            + _FOR_THE_KEY_WORDS * len(words & key_words) / _KEY_WORDS
            + _FOR_A_WORD_OF_THE_SCENE * min(len((words & in_scene) - key_words), 2)
            + _FOR_THE_PERSON * is_of_the_person
            + _FOR_THE_OPENING / (1 + sentence.index) * is_news
        )

    for sentence in sorted(sentences, key=bearing, reverse=True):
        if bearing(sentence) < (_LEAST_BEARING if brief.facts.people or brief.facts.note else _LEAST_WITH_NO_FACTS):
            break
        if not (_stands_alone(sentence, known, brief) and _is_fair(sentence, brief, has_people)):
            continue
        text = _shortened(sentence, brief)
        said = _content(parse(text)) - names
        roles = [role.text for person in brief.shown for role in person.roles if role.text in scene]
        is_new = 2 * len(said - in_scene) >= len(said) and not any(role.removeprefix("who ") in text for role in roles)
        fits = _FEWEST_WORDS <= len(text.split()) <= most_words
        if is_new and fits and not _is_anothers_anecdote(sentence, headline, brief):
            return text
    return ""


def safe_headline(brief: Brief, has_people: bool) -> str:
    """The headline, unless a reader could take someone in the photo for the person or the crime that it speaks of."""
    is_fair = all(_is_fair(sentence, brief, has_people) for sentence in brief.headline)
    return brief.story.headline.rstrip(". ") if is_fair and len(brief.story.headline.split()) <= MOST_WORDS else ""


def story_line(brief: Brief, has_people: bool) -> str:
    """For a photo with no facts and no sentence of context, all that is left to say what it has to do with the news."""
    headline = safe_headline(brief, has_people)
    return f"From the story “{headline}”." if headline else ""
