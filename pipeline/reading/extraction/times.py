"""The New York Times's markup, which changed with each redesign."""

from bs4 import BeautifulSoup, Tag
from lxml.html import HtmlElement

from .page import PLACE, text_of
from .photo_addresses import site_of

# Newest first, as an older design's names survive in the embeds of a newer one.
_STORY_TEXT = (
    ("class", {"StoryBodyCompanionColumn"}),  # since 2018
    ("name", {"articleBody"}),
    ("class", {"story-body-text", "story-subheading"}),  # 2014 to 2018
    ("class", {"articleBody"}),  # 2006 to 2013
    ("id", {"articleBody"}),
    ("tag", {"nyt_text"}),  # before 2006
    ("class", {"g-body", "g-p", "g-text"}),  # interactive features
)


def is_times(url: str) -> bool:
    return f".{site_of(url)}".endswith(".nytimes.com")


def feature_headline(tree: HtmlElement) -> tuple[str, HtmlElement] | None:
    """An interactive feature draws its own headline and hides the template's."""
    drawn = (heading for heading in tree.iter("h1") if "g-headline" in heading.get("class", "").split())
    return next(((text_of(heading), heading) for heading in drawn if text_of(heading)), None)


def _values(tag: Tag, attribute: str) -> list[str]:
    return [tag.name] if attribute == "tag" else str(tag.get(attribute, "")).split()


def story_places(soup: BeautifulSoup) -> set[int]:
    """The elements that hold the story's text. Empty for the blogs, which are plain WordPress."""
    tags = [tag for tag in soup.find_all(True) if tag.has_attr(PLACE)]
    for attribute, names in _STORY_TEXT:
        if places := {int(str(tag[PLACE])) for tag in tags if names.intersection(_values(tag, attribute))}:
            return places
    return set()


def simplify_media(soup: BeautifulSoup) -> None:
    """Rewrite the Times's own habits as the common markup that the general rules read."""
    for figure in soup.find_all("figure"):
        if "video" in _values(figure, "class") or figure.get("data-testid") == "VideoBlock":
            # The still of a video has the video's summary for a caption.
            figure.clear()
        elif figure.has_attr("itemid") and not figure.find("img"):
            # Photos below the first screen are added by a script.
            figure.insert(0, soup.new_tag("img", attrs={"src": str(figure["itemid"]), PLACE: str(figure[PLACE])}))
    for image in soup.find_all("img"):
        if viewer := image.get("data-mediaviewer-src"):
            image["srcset"] = f"{viewer} 2048w"
        link = image.find_parent("a")
        if link and "/imagepages/" in str(link.get("href")):
            # Until 2013 a photo linked to a page with its enlargement.
            del link["href"]
