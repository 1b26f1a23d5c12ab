"""Words in quotation marks against the story's own, and who is said to have spoken them."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rapidfuzz import fuzz

from ..brief import Person
from ..text.normalise import uncased
from .claim import Claim
from .clauses import Referent
from .parsed_caption import ParsedCaption

if TYPE_CHECKING:
    from spacy.tokens import Doc


_QUOTED = re.compile(
    r"[“„«\"]\s?([^“”„«»\"]+?)[,.]?\s?[”“»\"]|(?<!\w)[‘']((?:[^‘’']|(?<=\w)['’](?=\w))+?)[,.]?['’](?!\w)"
)
_LEFT_OUT = re.compile(r"\.\.\.|…|\. \. \.|\[[^\]]*\]|(?<=[.!?]) ")
_SPEAKS = ("say", "tell", "add", "write", "recall", "call", "describe")
_SHORTEST = 3  # words. Fewer are a nickname or a title
_MISQUOTED = 72  # % of the letters that a misquotation shares with the real one


def _speaker(doc: "Doc", referent: Referent) -> Person | None:
    """The one person whom a paragraph shows speaking, outside its quotations."""
    quoted = [found.span() for found in _QUOTED.finditer(doc.text)]
    verbs = [
        token for token in doc if token.lemma_ in _SPEAKS and not any(start <= token.idx < end for start, end in quoted)
    ]
    subjects = [child for verb in verbs for child in verb.children if child.dep_ == "nsubj" and child.pos_ != "PRON"]
    speakers = {next(filter(None, map(referent, [each, *each.rights])), None) for each in subjects}
    return speakers.pop() if len(speakers) == 1 else None


def check_quotations(caption: ParsedCaption) -> Iterator[Claim]:
    brief = caption.brief
    quotations = [found for found in _QUOTED.finditer(caption.doc.text) if len(found[0].split()) >= _SHORTEST]
    paragraphs = (
        {each.span.doc: uncased(each.span.doc.text) for each in brief.passages if each.span.start == 0}
        if quotations
        else {}
    )
    for found in quotations:
        group = found.lastindex or 1
        words, pieces = (
            caption.words(found.span(group), "quotation"),
            [uncased(piece) for piece in _LEFT_OUT.split(found[group])],
        )
        sources = [
            next((doc for doc, text in paragraphs.items() if f" {piece} " in f" {text} "), None)
            for piece in pieces
            if piece
        ]
        if sources and all(doc is not None for doc in sources) and (source := sources[0]) is not None:
            said_by, told_by = _speaker(caption.doc, caption.referent), _speaker(source, brief.referent)
            if said_by and told_by and said_by is not told_by:
                yield words.contradicted(f"The story has {told_by.name} say this.", source.text)
            else:
                yield words.supported(source.text)
            continue
        typed = uncased(found[group])
        real = [(each[each.lastindex or 1], doc) for doc in paragraphs for each in _QUOTED.finditer(doc.text)]
        likeness = [
            (fuzz.partial_ratio if len(text) >= len(typed) else fuzz.ratio)(typed, uncased(text)) for text, _ in real
        ]
        is_sign = re.search(r"\b(?:sign|banner|placard|poster|shirt|read(?:s|ing)|chant)", caption.doc.text)
        if real and max(likeness) >= _MISQUOTED + 10 * (len(typed.split()) < 5) and not is_sign:
            text, doc = real[likeness.index(max(likeness))]
            yield words.contradicted(f"The story has “{text}”.", doc.text, text)
        else:
            yield words.unverified("The story does not have these words.")
