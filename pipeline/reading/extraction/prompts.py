"""Lines that stand among a story's paragraphs and are none: prompts, demands to pay, bylines and time stamps."""

import re

from ...language.credits import is_names
from .page import count_words, letters

_LONGEST_PROMPT = 45
_PROMPT = re.compile(
    r"\W*(?:(?:advertisement|sponsored(?: content)?|share|tweet|print|comments?|related|loading|read more)\W*$"
    r"|(?:read (?:more|also|next)|also (?:read|see)|see (?:also|more)|related(?: \w+)?|more|read|watch)\s?[:|]"
    r"|(?:story|article) continues|continue reading|advertisement\W+(?:scroll|continue|article|story)"
    r"|share (?:this|on|via|the article)\b"
    r"|click (?:here )?(?:to|for) (?:\w+ ){0,3}(?:share|subscribe|sign up|follow|read|app|newsletter)\b"
    r"|follow (?:us|@|\S+ on(?: (?:twitter|x|facebook|instagram)|$))"
    r"|(?:sign up|subscribe) (?:for|to|now|here|today)\b|like us on|we use cookies|this (?:web)?site uses cookies"
    r"|listen to (?:this|the) (?:article|story|(?:\w+ )?(?:episode|podcast))|your browser does not support"
    r"|(?:please )?enable javascript|copyright (?:©|\d{4})|all rights reserved)|©",
    re.IGNORECASE,
)
_GATE = re.compile(
    r"\b(?:subscribe|subscription|log ?in|sign in|sign up|register|account)\b.{0,60}"
    r"\bto (?:continue|keep|read|view|access|unlock)\b(?: reading| this| the (?:full|rest|whole)|\W*$)"
    r"|\bto (?:continue|keep) reading\b|\balready (?:a (?:subscriber|member)|have an account|subscribed)\?"
    r"|\b(?:article|story|content) is (?:only |exclusively )?(?:available|reserved|exclusive|for)\b.{0,30}"
    r"\b(?:subscribers|members)|\byou(?: have|.ve) reached your\b.{0,30}\blimit|\bforgot(?:ten)? (?:your )?password\?",
    re.IGNORECASE,
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = rf"{_DAY} {_MONTH},? \d{{4}}|{_MONTH} {_DAY},? \d{{4}}|\d{{1,4}}[/.-]\d\d?[/.-]\d{{2,4}}"
_STAMP_PART = re.compile(
    rf"\b(?:{_DATE}|\d\d?[:.]\d\d(?::\d\d)?(?: ?[ap]\.?m\b\.?)?(?: (?-i:[A-Z]{{2,4}})\b)?|\d+ \w+ ago"
    r"|\d+[ -]min(?:ute)?s?\.? read)",
    re.IGNORECASE,
)
_STAMP_WORD = re.compile(
    r"\b(?:first|last|published|updated|posted|modified|on|at|(?:mon|tue|wed|thu|fri|sat|sun)(?:\w{0,3}day)?)\b", re.I
)
_BY = re.compile(
    r"(?:(?:written|words|story|reporting|posted|published|analysis|text) )?by:? |authors?: ", re.IGNORECASE
)
_ENDS_IN_JOB = re.compile(r", (?:\w+ ){0,3}(?:correspondent|reporter|editor|writer|columnist)$", re.IGNORECASE)
_JOB = re.compile(
    r"(?:\b[a-z]+ ){0,3}\b(?:correspondent|reporter|editor|writer|columnist|contributor)s?\b"
    r"|\b(?:in|with) (?=[A-Z])|\S*@\S+"
)
_LONGEST_BYLINE = 25  # words


def is_gate(text: str) -> bool:
    """A demand to pay or to log in."""
    return len(text) < 400 and text[0] not in '"“‘' and bool(_GATE.search(text))


def is_prompt(text: str) -> bool:
    return (count_words(text) <= _LONGEST_PROMPT and bool(_PROMPT.match(text)) and text[0] not in '"“‘') or (
        ("ubscri" in text or " in" in text or "reading" in text) and is_gate(text)
    )


def is_time_stamp(text: str) -> bool:
    """Only a date or a time, as in "Updated 7 May 2024, 10:15 BST"."""
    rest, stamps = _STAMP_PART.subn("", text)
    return stamps > 0 and not letters(_STAMP_WORD.sub("", rest))


def is_byline(text: str, authors: list[str]) -> bool:
    """Who wrote the story and when. "By Monday, it was over" has words that no byline has."""
    if count_words(text) > _LONGEST_BYLINE:
        return False
    rest = _STAMP_WORD.sub("", _STAMP_PART.sub("", text)).strip(" ,|·•–—-:")
    by = _BY.match(rest)
    names = rest[by.end() :] if by else rest
    if by or _ENDS_IN_JOB.search(rest) or any(rest.casefold().startswith(author.casefold()) for author in authors):
        return len(names.split()) > 1 and is_names(_JOB.sub(" ", names))
    return is_time_stamp(text)
