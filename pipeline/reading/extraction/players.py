"""Finding the box around a video or a podcast, whose poster is no photo and whose blurb is no paragraph."""

import re
from functools import cache, lru_cache, partial

from lxml.html import HtmlElement

from .outline import Outline, is_prose
from .page import name_words, text_of

_MARK = "data-newscap-player"
_MOST_PLAYERS = 500
_LONGEST_DURATION = 15  # characters, as in "Video 01:23"
_LONGEST_BOX = 600  # characters
_PLAYER_ADDRESS = re.compile(
    r"youtu\.?be|vimeo|dailymotion|brightcove|soundcloud|spotify|podcast|megaphone|acast|omny|player|video|audio",
    re.IGNORECASE,
)
_PLAYER_NAME = re.compile(
    r"\b(?:video|audio|podcast|youtube|vimeo|brightcove|jwplayer|vjs|(?:media|embed) player|play (?:button|btn|icon))\b"
    r"|\b(?:icon|btn|button) play\b"
)
# A template that takes either kind of medium, or a gallery's button for playing its slides.
_NOT_ONLY_PLAYER = re.compile(r"\b(?:photo|gallery|slideshow|carousel|image (?:or )?video|video or image)")
_PLAY_LABEL = re.compile(
    r"(?:play|watch|listen)(?: now)?\W*$|(?:play|watch|listen to) (?:\w+ )?(?:video|audio|episode)"
    r"|(?:(?:listen|subscribe) on )?(?:apple podcasts|spotify)$",
    re.I,
)
_VIDEO_LINK = re.compile(r"youtube\.com/watch|youtu\.be/|vimeo\.com/\d")
_DURATION = re.compile(r"\d\d?:\d\d")
_POSTER_ADDRESS = re.compile(r"ytimg\.com|img\.youtube\.com|vimeocdn\.com|jwplayer\.com|/poster\.jpg")


def _is_player(element: HtmlElement) -> bool:
    tag = element.tag
    if tag in ("video", "audio", "amp-video", "amp-youtube", "lite-youtube", "video-js"):
        return True
    if tag == "iframe":
        return bool(_PLAYER_ADDRESS.search(element.get("src") or element.get("data-src") or ""))
    if tag == "img":
        return bool(_POSTER_ADDRESS.search(element.get("src", "")))
    if tag == "a" and _VIDEO_LINK.search(element.get("href", "")):
        return element.find(".//img") is not None
    if len(element) == 0 and _DURATION.fullmatch((element.text or "").strip()) and tag != "time":
        picture_box = element.getparent()  # the running time is printed on the poster
        return _pictures(picture_box) == 1 and text_of(picture_box) == text_of(element)
    if "VideoObject" in element.get("itemtype", ""):
        return True
    if tag in ("a", "span", "em", "strong") and element.getparent().tag == "p":
        return False  # part of a sentence
    label = element.get("aria-label") or (text_of(element) if tag in ("button", "a") else "")
    return _is_named_as_player(f"{element.get('class', '')} {element.get('data-testid', '')}"[:400], label[:60])


@lru_cache(maxsize=4096)
def _is_named_as_player(classes: str, label: str) -> bool:
    names = name_words(classes)
    return bool(_PLAYER_NAME.search(names) or _PLAY_LABEL.match(label)) and not _NOT_ONLY_PLAYER.search(names)


def mark_players(body: HtmlElement) -> None:
    """Marks each player. One that is to be removed as code or as a button gets an empty box beside it for the mark."""
    for element in [element for element in body.iterdescendants() if _is_player(element)]:
        if element.tag in ("video", "audio", "iframe", "button"):
            element.addprevious(element.makeelement("span", {_MARK: ""}))
        else:
            element.set(_MARK, "")


def _pictures(box: HtmlElement) -> int:
    return len(box.findall(".//img")) + (1 if box.tag == "img" else 0)


def _is_small(box: HtmlElement, outline: Outline) -> bool:
    if box.find(".//blockquote") is not None:
        return False  # a quoted post, in a box that serves for anything embedded
    return outline.length(box) <= _LONGEST_BOX and sum(map(is_prose, outline.inside(box))) <= 2


def _holds_photo_beside(holder: HtmlElement, player: HtmlElement, outline: Outline) -> bool:
    """A poster has no words but the player's. A picture with a frame or a caption to itself is a photo."""
    others = [child for child in holder if child is not player]
    pictured = [child for child in others if _pictures(child)]
    if not pictured:
        return False
    if len(pictured) > 1 or _pictures(player) or next(pictured[0].iter("figure"), None) is not None:
        return True
    has_other_words = any(outline.length(child) > _LONGEST_DURATION for child in others)
    return outline.length(pictured[0]) > _LONGEST_DURATION or (
        has_other_words and outline.length(player) > _LONGEST_DURATION
    )


def find_player_boxes(outline: Outline, story_blocks: list[HtmlElement]) -> list[HtmlElement]:
    """Widens the box around each player until it would take in the story or a photo."""
    story = set(outline.above_headline)
    for block in story_blocks:
        story.update([block, *block.iterancestors()])
    boxes: dict[HtmlElement, None] = {}
    is_small = cache(partial(_is_small, outline=outline))
    for box in outline.root.xpath(f".//*[@{_MARK}]")[:_MOST_PLAYERS]:
        if box in story or not is_small(box):
            continue
        for holder in box.iterancestors():
            if holder in story or not is_small(holder) or _holds_photo_beside(holder, box, outline):
                break
            box = holder
        boxes[box] = None
    return list(boxes)
