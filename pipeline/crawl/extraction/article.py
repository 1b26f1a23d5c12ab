"""A news page as a headline, a body and captioned photos."""

import re
from dataclasses import dataclass

from bs4 import BeautifulSoup
from lxml import etree
from lxml.html import HtmlElement

from pipeline.core.errors import NewscapError
from pipeline.crawl.extraction import times
from pipeline.crawl.extraction.addresses import photo_key
from pipeline.crawl.extraction.body import choose_passages, clean, is_gate, is_prompt
from pipeline.crawl.extraction.captions import split_credit
from pipeline.crawl.extraction.clutter import remove_clutter, remove_code
from pipeline.crawl.extraction.metadata import Metadata, find_headline, read_metadata
from pipeline.crawl.extraction.page import (
    Passage,
    count_words,
    letters,
    number_elements,
    parse_page,
    place_of,
    read_passages,
    remove,
    span_of,
    tidy,
)
from pipeline.crawl.extraction.photos import Photo, find_photos

MIN_WORDS = 15
# Below these lengths, signs of a paywall, an error or an index outweigh the text.
_STUB_WORDS = 60
_NOTICE_WORDS = 150
_ERROR_TITLE = re.compile(
    r"(?:(?:oops|sorry|error|http)\W+)*(?:[45]\d\d(?:\W+error)?\W*)?"
    r"(?:(?:(?:this |that |the )?(?:page|article|file|content) )?(?:was |is )?(?:not (?:found|available)|unavailable)"
    r"|(?:this |that |the )?page (?:\S+ ){0,5}(?:be found|exist)|we (?:can.?t|couldn.?t|could not|cannot) find .{0,40}"
    r"|nothing found|access denied|forbidden|bad gateway|(?:internal )?server error|service (?:\w+ )?unavailable"
    r"|too many requests|just a moment|attention required|are you a (?:robot|human)|something went wrong"
    r"|error|[45]\d\d(?: error)?)\W*(?: [|–—-] .*)?",
    re.IGNORECASE,
)
_LOGIN_TITLE = re.compile(r"(?:log ?in|sign in|subscribe|register)(?: to .{0,40}| now)?\W*", re.IGNORECASE)


@dataclass(frozen=True)
class ArticleImage:
    url: str
    caption: str = ""
    credit: str = ""


@dataclass(frozen=True)
class Article:
    headline: str
    body: str
    images: list[ArticleImage]


def _story_photos(
    photos: list[Photo], story: list[Passage], heading: HtmlElement | None, metadata: Metadata
) -> list[Photo]:
    """Those between the headline and the end of the text, or just outside but in the same box."""
    if not story:
        return [photo for photo in photos if photo.caption]
    middle = story[len(story) // 2].block
    start = story[0].place if heading is None else min(story[0].place, place_of(heading))
    spans = [span_of(holder) for holder in (middle, *middle.iterancestors())]
    text_box = next((span for span in spans[1:] if story[0].place in span and story[-1].place in span), spans[-1])
    story_box = next((span for span in spans if start in span and story[-1].place in span), spans[-1])
    lead = photo_key(metadata.lead_photo) if metadata.lead_photo else None
    return [
        photo
        for photo in photos
        if start <= photo.place <= story[-1].place
        or lead in photo.keys
        or (photo.place < start and (photo.caption or photo.place in text_box))
        or (photo.caption and photo.place in (story_box if len(story) < 10 else text_box))
    ]


def _images(photos: list[Photo], headline: str, metadata: Metadata) -> list[ArticleImage]:
    images = [ArticleImage(photo.url, photo.caption, photo.credit) for photo in photos]
    if not images:
        # A page that a script draws names its lead photo only in JSON-LD.
        for url, (text, stated_credit) in metadata.photos.items():
            caption, credit = split_credit(text)
            if caption and letters(caption) != letters(headline):
                return [ArticleImage(url, caption, stated_credit or credit)]
    return [
        ArticleImage(image.url, "", image.credit) if letters(image.caption) == letters(headline) else image
        for image in images
    ]


def _refusal(headline: str, body: str, passages: list[Passage], teasers: int, metadata: Metadata) -> str | None:
    words = count_words(body)
    if words < _NOTICE_WORDS and any(_ERROR_TITLE.fullmatch(title) for title in (headline, *metadata.titles)):
        return "error page"
    if words < _NOTICE_WORDS and _LOGIN_TITLE.fullmatch(headline):
        return "login or paywall page"
    if words < _STUB_WORDS and any(is_gate(passage.text) for passage in passages):
        return "login or paywall page"
    links = sum(passage.link_share > 0.8 and count_words(passage.text) > 3 for passage in passages)
    if metadata.is_listing and (teasers >= 3 or words < _NOTICE_WORDS):
        return "index page"
    if max(teasers, links) >= 3 and words < (MIN_WORDS if metadata.is_article else 40 * max(teasers, links)):
        return "index page"
    return "no article text" if words < MIN_WORDS else None


def extract_article(html: bytes, url: str, *, charset: str | None = None) -> Article:
    """`charset` is the one in the HTTP header. Raises NewscapError where the page holds no article."""
    tree = parse_page(html, charset)
    root = tree.find("body")
    metadata = read_metadata(tree, url)
    remove_code(tree)
    is_times = times.is_times(metadata.url)
    headline, heading = (is_times and times.feature_headline(tree)) or find_headline(tree, metadata)
    teasers = remove_clutter(root, heading, metadata)
    number_elements(root)
    headline_place = 0 if heading is None else place_of(heading)

    soup = BeautifulSoup(etree.tostring(root, encoding="unicode", method="html"), "lxml", multi_valued_attributes=None)
    story_places: set[int] = set()
    if is_times:
        story_places = times.story_places(soup)
        times.simplify_media(soup)
    photos, caption_places = find_photos(soup, metadata, headline_place)

    elements = list(root.iter())
    holders = [elements[place] for place in sorted(story_places)]
    captions = [elements[place] for place in caption_places if place and headline_place not in span_of(elements[place])]
    remove([*captions, *root.iter("noscript")], root)
    passages = read_passages(root)
    heading_lines = [] if heading is None else [passage.text for passage in read_passages(heading)]
    banned = {letters(text) for text in (headline, *heading_lines)}
    banned |= {letters(text) for photo in photos for text in (photo.caption, photo.caption + photo.credit)}
    story = clean(choose_passages(root, passages, heading, holders), headline_place, banned)
    body = "\n\n".join(passage.text for passage in story)

    stated = [line for line in map(tidy, metadata.body.splitlines()) if letters(line) not in banned]
    stated_body = "\n\n".join(line for line in stated if line and not is_prompt(line))
    if count_words(body) < min(_NOTICE_WORDS, count_words(stated_body) / 2):
        body, story = stated_body, []
    if reason := _refusal(headline, body, passages, teasers, metadata):
        raise NewscapError(reason)
    return Article(headline, body, _images(_story_photos(photos, story, heading, metadata), headline, metadata))
