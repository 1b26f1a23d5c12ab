"""A news page as a headline, a body and captioned photos."""

from dataclasses import dataclass, replace

from bs4 import BeautifulSoup
from lxml import etree
from lxml.html import HtmlElement

from ...core.errors import NewscapError
from ...language.credits import split_credit
from . import times
from .body import choose_passages, clean
from .clutter import remove_clutter, remove_code
from .meta_tags import Metadata, find_headline, read_metadata
from .other_stories import find_other_stories, find_teasers
from .outline import Outline
from .page import (
    Passage,
    count_words,
    letters,
    number_elements,
    parse_page,
    place_of,
    read_passages,
    remove,
    span_of,
    squeezed,
)
from .page_photos import Photo, find_photos
from .photo_addresses import photo_key
from .players import find_player_boxes, mark_players
from .prompts import is_prompt
from .refusal import MIN_WORDS, NOTICE_WORDS, has_gate, refuse_index, refuse_notices

# A shorter caption, like a name, may well be part of a sentence too.
_DISTINCTIVE_WORDS = 6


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
    date: str = ""  # of publication, as the page's metadata writes it


def _has_labelled_caption(photo: Photo) -> bool:
    return bool(photo.caption) and not photo.is_caption_inferred


def _story_photos(
    photos: list[Photo], story: list[Passage], heading: HtmlElement | None, metadata: Metadata
) -> list[Photo]:
    """Those between the headline and the end of the text, or just outside but in the same box.

    The further a photo is from the text, the clearer its caption must be.
    """
    if not story:
        return [photo for photo in photos if _has_labelled_caption(photo)]
    middle = story[len(story) // 2].block
    start = story[0].place if heading is None else min(story[0].place, place_of(heading))
    spans = [span_of(holder) for holder in (middle, *middle.iterancestors())]
    text_box = next((span for span in spans[1:] if story[0].place in span and story[-1].place in span), spans[-1])
    story_box = next((span for span in spans if start in span and story[-1].place in span), spans[-1])
    last_container = span_of(story[-1].block.getparent())
    lead = photo_key(metadata.lead_photo) if metadata.lead_photo else None
    return [
        photo
        for photo in photos
        if start <= photo.place <= story[-1].place
        or lead in photo.keys
        or (photo.place < start and (_has_labelled_caption(photo) or photo.place in text_box))
        or (_has_labelled_caption(photo) and photo.place in (story_box if len(story) < 10 else text_box))
        or (photo.caption and photo.place in text_box and photo.place in last_container)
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


def _stated_body(metadata: Metadata, banned: set[str], photos: list[Photo]) -> str:
    """The text in JSON-LD, where captions run on with the paragraphs around them."""
    text = metadata.body
    for photo in photos:
        if len(photo.caption.split()) >= _DISTINCTIVE_WORDS:
            text = text.replace(photo.caption, "")
    lines = map(squeezed, text.splitlines())
    return "\n\n".join(line for line in lines if line and letters(line) not in banned and not is_prompt(line))


def _lead(story: list[Passage]) -> str | None:
    """The first paragraph's letters, if it is set just as the next one is, and so is no stray caption."""
    styles = [(each.block.getparent(), each.block.tag, each.block.get("class")) for each in story[:2]]
    is_plain = len(styles) == 2 and styles[0] == styles[1] and count_words(story[0].text) >= MIN_WORDS
    return letters(story[0].text) if is_plain else None


def extract_article(html: bytes, url: str, *, charset: str | None = None) -> Article:
    """`charset` is the one in the HTTP header. Raises NewscapError where the page holds no article."""
    tree = parse_page(html, charset)
    root = tree.find("body")
    metadata = read_metadata(tree, url)
    mark_players(root)
    remove_code(tree)
    is_times = times.is_times(metadata.url)
    headline, heading = (is_times and times.feature_headline(tree)) or find_headline(tree, metadata)
    article = None if heading is None else next(heading.iterancestors("article"), None)
    if article is not None and article.find(".//article") is None:
        metadata = replace(metadata, is_article=True)
    is_gated = has_gate(article)
    spared = remove_clutter(root, heading, metadata)
    remove(find_other_stories(Outline(root, heading), metadata), root)
    teasers = find_teasers(root, metadata, spared.protected)
    remove(teasers, root)
    outline = Outline(root, heading)
    story_blocks = outline.story_blocks()
    remove(find_player_boxes(outline, story_blocks), root)
    number_elements(root)
    headline_place = 0 if heading is None else place_of(heading)

    soup = BeautifulSoup(etree.tostring(root, encoding="unicode", method="html"), "lxml", multi_valued_attributes=None)
    elements = list(root.iter())
    holders = []
    if is_times:
        holders = [elements[place] for place in sorted(times.story_places(soup))]
        times.simplify_media(soup)
    photos, caption_places = find_photos(soup, metadata, headline_place, set(map(place_of, story_blocks)))
    captions = [elements[place] for place in caption_places if place and headline_place not in span_of(elements[place])]
    remove([*captions, *spared.picture_boxes, *root.iter("noscript")], root)

    passages = read_passages(root)
    heading_lines = [] if heading is None else [passage.text for passage in read_passages(heading)]
    banned = {letters(text) for text in (headline, *heading_lines)}
    chosen = choose_passages(root, passages, heading, holders)
    lead = _lead(clean(chosen, headline_place, banned, metadata))
    # Some sites fill an empty caption with the lead. That is no caption, and the lead must stay.
    photos = [replace(photo, caption="") if letters(photo.caption) == lead else photo for photo in photos]
    banned |= {letters(text) for photo in photos for text in (photo.caption, photo.caption + photo.credit)}
    story = clean(chosen, headline_place, banned, metadata)
    body = "\n\n".join(passage.text for passage in story)

    stated_body = _stated_body(metadata, banned, photos)
    if count_words(body) < min(NOTICE_WORDS, count_words(stated_body) / 2):
        body, story = stated_body, []
    refuse_notices(headline, body, passages, is_gated, metadata)
    refuse_index(body, story, passages, teasers, metadata)
    if count_words(body) < MIN_WORDS:
        raise NewscapError("no article text")
    images = _images(_story_photos(photos, story, heading, metadata), headline, metadata)
    return Article(headline, body, images, metadata.date)
