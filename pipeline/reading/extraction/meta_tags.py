"""What a page says about itself in meta tags and JSON-LD, and its headline."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from ...language.text.normalise import WORD
from .fragments import html_to_text
from .page import letters, read_passages, squeezed, text_of
from .photo_addresses import absolute

_ARTICLE_TYPE = re.compile(r"Article|BlogPosting|Report")
_TITLE_SEPARATOR = re.compile(r" (?:[|–—·•»-]|::) ")
_LONGEST_HEADLINE = 400
_MOST_HEADINGS = 60
_MOST_AUTHORS = 20


@dataclass(frozen=True)
class Metadata:
    url: str
    base: str
    headline: str
    # The headline first, where JSON-LD states one.
    titles: list[str]
    site_name: str
    is_article: bool
    is_listing: bool
    is_paid: bool
    body: str
    date: str
    authors: list[str]
    summaries: list[str]  # written for search engines, and often shown under the headline
    lead_photo: str
    # Address -> (caption, credit).
    photos: dict[str, tuple[str, str]]


def _linked_data(tree: HtmlElement) -> Iterator[dict[str, Any]]:
    """The nodes about this page and their images, but not the other stories that they list."""
    for script in tree.iter("script"):
        if "ld+json" not in script.get("type", "").lower():
            continue
        try:
            nodes = [json.loads((script.text or "").strip().rstrip(";"), strict=False)]
        except (ValueError, RecursionError):
            continue
        for node in nodes:
            if isinstance(node, list):
                nodes.extend(node)
            elif isinstance(node, dict):
                nodes.extend(node[key] for key in ("@graph", "mainEntity", "image", "associatedMedia") if key in node)
                yield node


def _string(value: object) -> str:
    # JSON can spell half of a surrogate pair, which no file can store.
    return html_to_text(value.encode(errors="ignore").decode()) if isinstance(value, str) else ""


def _kind(node: dict[str, Any]) -> str:
    kind = node.get("@type")
    return " ".join(map(_string, kind)) if isinstance(kind, list) else _string(kind)


def _authors(story: dict[str, Any]) -> list[str]:
    stated = story.get("author")
    authors = stated[:_MOST_AUTHORS] if isinstance(stated, list) else [stated]
    return [_string(author.get("name") if isinstance(author, dict) else author) for author in authors]


def read_metadata(tree: HtmlElement, url: str) -> Metadata:
    metas: dict[str, str] = {}
    for meta in tree.iter("meta"):
        metas.setdefault((meta.get("property") or meta.get("name") or "").lower(), meta.get("content", ""))
    nodes = list(_linked_data(tree))
    kinds = [_kind(node) for node in nodes]
    story = next((node for node, kind in zip(nodes, kinds, strict=True) if _ARTICLE_TYPE.search(kind)), {})
    url = absolute(url, "")
    base = next((absolute(tag.get("href"), url) for tag in tree.iter("base") if tag.get("href")), "") or url
    titles = (story.get("headline"), metas.get("og:title"), metas.get("twitter:title"), tree.findtext(".//title"))
    photos = {
        address: (squeezed(_string(node.get("caption"))), squeezed(_string(node.get("creditText"))))
        for node, kind in zip(nodes, kinds, strict=True)
        if "ImageObject" in kind
        and "logo" not in _string(node.get("@id")).lower()
        and (address := absolute(_string(node.get("url") or node.get("contentUrl")), base))
    }
    return Metadata(
        url=url,
        base=base,
        headline=squeezed(_string(story.get("headline"))),
        titles=[text for title in titles if (text := squeezed(_string(title))[:_LONGEST_HEADLINE])],
        site_name=squeezed(metas.get("og:site_name", "")),
        is_article=bool(story) or "article" in metas.get("og:type", "").lower(),
        is_listing=not story and any("CollectionPage" in kind or "SearchResultsPage" in kind for kind in kinds),
        is_paid=story.get("isAccessibleForFree") in (False, "False", "false"),
        body=_string(story.get("articleBody")),
        date=squeezed(_string(story.get("datePublished")) or metas.get("article:published_time", "")),
        authors=[name for name in map(squeezed, [*_authors(story), metas.get("author", "")]) if " " in name],
        summaries=[_string(story.get("description")), metas.get("description", ""), metas.get("og:description", "")],
        lead_photo=absolute(metas.get("og:image", ""), base),
        photos=photos,
    )


def _without_site(title: str, site_name: str) -> str:
    parts = _TITLE_SEPARATOR.split(title)
    if len(parts) > 1 and letters(parts[0]) == letters(site_name):
        return title[title.index(parts[1], len(parts[0])) :]
    if len(parts) > 1 and (letters(parts[-1]) == letters(site_name) or len(parts[-1].split()) <= 4):
        return title[: title.rindex(parts[-1])].rstrip(" |–—·•»:-")
    return title


def _likeness(text: str, titles: list[set[str]]) -> float:
    words = set(WORD.findall(text.casefold()))
    return max((2 * len(words & title) / (len(words) + len(title)) for title in titles if title), default=0)


def _is_masthead(heading: HtmlElement, text: str, site_name: str) -> bool:
    return (
        letters(text) == letters(site_name)
        or bool(re.search(r"logo|site-?(?:title|name)", f"{heading.get('class')} {heading.get('id')}"))
        or any(re.fullmatch(r"(?:https?://[^/]+)?/?", link.get("href") or "#") for link in heading.iter("a"))
    )


def find_headline(tree: HtmlElement, metadata: Metadata) -> tuple[str, HtmlElement | None]:
    """The heading that readers see, recognised by its likeness to the titles written for search engines."""
    titles = [_without_site(title, metadata.site_name) for title in metadata.titles]
    if metadata.headline and not letters(metadata.headline).endswith(letters(metadata.site_name) or " "):
        # What follows a dash here is part of the headline: "Budget vote - as it happened".
        titles[0] = metadata.titles[0]
    title_words = [set(WORD.findall(title.casefold())) for title in titles]
    labelled = "//*[self::h3 or self::div or self::p][contains(@class, 'headline') or contains(@class, 'title')]"
    best: tuple[float, HtmlElement | None] = (0, None)
    for tag in ("h1", "h2", labelled):
        for heading in islice(tree.xpath(tag) if tag == labelled else tree.iter(tag), _MOST_HEADINGS):
            text = text_of(heading)
            if not 0 < len(text) <= _LONGEST_HEADLINE or _is_masthead(heading, text, metadata.site_name):
                continue
            score = _likeness(text, title_words)
            if tag == "h1":
                in_story = next(heading.iterancestors("article", "main"), None) is not None
                if in_story:
                    score += 0.3
                if len(text.split()) > 3 or not titles:
                    score += 0.2
            elif score < 0.8:
                continue
            if score > max(best[0], 0.15):
                best = (score, heading)
        if best[0] >= 0.6:
            break
    if best[1] is None:
        return (titles[0] if titles else ""), None
    lines = [passage.text for passage in read_passages(best[1])]
    # A kicker or a subtitle may share the heading with the headline.
    exact = [text for text in (*lines, *map(text_of, best[1])) if letters(text) in map(letters, titles)]
    whole = " ".join(lines)
    stated = [letters(title) for title in (*titles, *metadata.titles)]
    if letters(whole) in stated:
        return whole, best[1]
    if exact or not metadata.headline or letters(titles[0]) in letters(whole):
        return (exact[0] if exact else whole), best[1]
    # A heading that no title confirms may be a rewrite or a label, whereas schema.org's headline is declared.
    return titles[0], best[1]
