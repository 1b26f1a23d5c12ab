"""The photos and captions in a WordPress post, from the classic editor's shortcodes or the block editor's figures."""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from bs4 import BeautifulSoup, Tag

from ..extraction.fragments import html_to_text

# Doubled brackets show a shortcode to the reader, and do not run it.
_CAPTION = re.compile(
    r"(?<!\[)\[(?P<name>caption|wp_caption)(?P<attributes>\s[^\]]*+)?\]"
    r"(?P<content>(?:[^\[]++|\[(?!/?(?P=name)\b))*+)\[/(?P=name)\]"
)
_GALLERY = re.compile(r"(?<!\[)\[gallery(?P<attributes>\s[^\]]*+)?\]")
_CAPTION_BOX = "figcaption, .wp-caption-text, .wp-caption-dd, .gallery-caption"
_EMBED = re.compile(r"^[ \t]*https?://[^\s<>]+[ \t\r]*$", re.MULTILINE)  # WordPress shows a player in its place
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s'"]+))""")


class Shown(NamedTuple):
    """A photo as the post shows it."""

    url: str
    caption: str  # as HTML


Gallery = Callable[[Mapping[str, str]], list[Shown]]  # from a [gallery]'s attributes to its photos


def _attributes(shortcode: re.Match[str]) -> dict[str, str]:
    found = _ATTRIBUTE.findall(shortcode["attributes"] or "")
    return {name.lower(): "".join(values) for name, *values in found}


def _figure(photo: Shown) -> str:
    return f'<figure><img src="{html.escape(photo.url)}"><figcaption>{photo.caption}</figcaption></figure>'


def _caption_as_figure(shortcode: re.Match[str]) -> str:
    """The caption follows the image, or before WordPress 3.4 is an attribute."""
    content = BeautifulSoup(f"<div>{shortcode['content']}</div>", "lxml")
    if (image := content.find("img")) is None:
        return ""
    url = str(image.extract().get("src", ""))
    return _figure(Shown(url, _attributes(shortcode).get("caption", str(content.div))))


def _caption_of(image: Tag) -> str:
    """A gallery's own caption is about all of its photos, and so is no one photo's."""
    for frame in image.parents:
        if frame.name == "figure" or "wp-caption" in frame.get_attribute_list("class"):
            is_alone = len(frame.find_all("img", limit=2)) == 1
            return str(frame.select_one(_CAPTION_BOX) or "") if is_alone else ""
    return ""


def shown_photos(content: str, gallery: Gallery) -> Iterator[Shown]:
    """In the post's order."""
    content = _CAPTION.sub(_caption_as_figure, content)
    content = _GALLERY.sub(lambda code: "".join(map(_figure, gallery(_attributes(code)))), content)
    soup = BeautifulSoup(f"<div>{content}</div>", "lxml")
    # The block editor may copy a photo into its own caption, and a plugin may put a placeholder before it.
    for image in soup.select(f"img:is(.wp-smiley, .emoji, [src^='data:']), :is({_CAPTION_BOX}) img"):
        image.extract()
    for image in soup.select("img[src]"):
        yield Shown(str(image["src"]).strip(), _caption_of(image))


def post_text(content: str) -> str:
    """Without the captions. WordPress makes a paragraph at each blank line, even among <p> tags."""
    content = _EMBED.sub("", _CAPTION.sub("\n\n", content)).replace("<!--more-->", " ")
    return html_to_text(re.sub(r"\n[ \t\r]*\n", "<p></p>", content))
