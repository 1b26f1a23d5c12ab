"""Removing what surrounds and interrupts a story: menus, sharing tools, labels for screen readers and the like."""

import re
from collections import Counter
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from .meta_tags import Metadata
from .outline import LARGE_WIDTH, PICTURE_TAGS
from .page import name_words, remove, text_of
from .photo_addresses import is_other_story

_NEVER_CONTENT = ("script", "template", "iframe", "select", "textarea", "input", "link", "meta", "object", "audio")
_CLUTTER_TAGS = frozenset({"nav", "footer", "aside", "dialog", "form", "button", "video", "menu"})
_CLUTTER_ROLES = frozenset({"navigation", "contentinfo", "complementary", "dialog", "search", "toolbar", "menu"})
_CLUTTER_NAME = re.compile(
    r"\b(?:related\w*|recommend\w*|recirc\w*|promo|teasers?|trending|popular|most (?:read|viewed)|outbrain|taboola"
    r"|read (?:more|next|also)|also read|more (?:stories|from|on|news)|up next|newsletters?|sign ?up|share|sharing"
    r"|sharedaddy|sharetools|social (?:links|icons|buttons|bar)|comments|comment list|disqus|breadcrumbs?|sidebar"
    r"|byline|author (?:bio|box|info|card|profile|description|details)|about author|avatar|advert\w*|cookies?"
    r"|navbar|nav|menu|footer|enlarge|pagination)\b"
)
# Of those, the names of boxes that are about something else, whatever picture they hold.
_FOREIGN_NAME = re.compile(r"\b(?:author|avatar|advert\w*|comments?|disqus|newsletters?|sign ?up|outbrain|taboola)\b")
# And the names that say what can be done with a picture, and so are given to the story's photos too.
_TOOL_NAME = re.compile(r"\b(?:share|sharing|sharetools|social|enlarge|nav|menu|pagination)\b")
_SHARING_LINK = re.compile(r"/sharer?\b|/intent/|/pin/create|/shareArticle|^whatsapp:|wa\.me/\?|^mailto:\?|/submit\?")
_HIDDEN_NAME = re.compile(r"\b(?:visually ?hidden|sr only|screen reader(?: text| only)?|show for sr|offscreen)\b")
_DROP_CAP = re.compile(r"drop ?cap|initial letter|first letter|\bdrop$")
_ONE_LETTER_WORDS = frozenset("AEIOY")
_PROSE_CHARACTERS = 60
_LONGEST_CAPTION = 600


def remove_code(tree: HtmlElement) -> None:
    etree.strip_elements(tree, *_NEVER_CONTENT, with_tail=False)


def _prose_by_element(body: HtmlElement) -> Counter[HtmlElement]:
    prose: Counter[HtmlElement] = Counter()
    for element in reversed(list(body.iter())):
        if element.tag != "a":
            length = len((element.text or "").strip())
            if length > _PROSE_CHARACTERS:
                prose[element] += length
        tail = len((element.tail or "").strip())
        if total := prose.get(element, 0) + (tail if tail > _PROSE_CHARACTERS else 0):
            prose[element.getparent()] += total
    return prose


def _story_wrappers(body: HtmlElement, headline: HtmlElement | None) -> set[HtmlElement]:
    """What holds most of the prose near the headline. Such a box may bear any name, like "content read-more"."""
    prose = _prose_by_element(body)
    ancestors = [] if headline is None else list(headline.iterancestors())
    articles = [box for box in ancestors if box.tag == "article" and prose[box] >= 100]
    near = next(iter(articles + [box for box in ancestors if prose[box] >= 500]), body)
    scopes = [near] if near.tag == "article" else [near, body]
    wrappers = {element for scope in scopes for element in scope.iter() if prose[element] > 0.5 * prose[scope]}
    # A story cut into several boxes of one class has no box that holds most of it.
    boxes = dict.fromkeys(paragraph.getparent() for paragraph in scopes[-1].iter("p") if prose[paragraph])
    by_class: Counter[str] = Counter()
    for box in boxes:
        by_class[box.get("class", "")] += prose[box]
    for box in boxes:
        if box.get("class") and prose[box] > 150 and by_class[box.get("class")] > 0.5 * prose[scopes[-1]]:
            wrappers.update([box, *box.iterancestors()])
    return wrappers


def _drop_misleading_classes(wrapper: HtmlElement) -> None:
    """trafilatura would discard the box for them."""
    classes = wrapper.get("class", "").split()
    kept = [name for name in classes if not _CLUTTER_NAME.search(name_words(name))]
    if kept != classes:
        wrapper.set("class", " ".join(name for name in kept if name.isprintable()) or "part")


def _is_large(picture: HtmlElement) -> bool:
    """As far as the page says."""
    width = picture.get("width", "").removesuffix("px")
    return not (width.isdecimal() and len(width) < 4 and 1 < int(width) < LARGE_WIDTH) or "srcset" in picture.attrib


def _has_caption(box: HtmlElement) -> bool:
    """In the box or, if the box holds no words, in the frame around it."""
    frame = next((holder for holder in (box, *box.iterancestors()) if text_of(holder)), box)
    if frame is not box and frame.tag != "figure" and len(text_of(frame)) > _LONGEST_CAPTION:
        return False
    return any(part.tag == "figcaption" or "caption" in part.get("class", "").lower() for part in frame.iter())


def _may_hold_story_photo(box: HtmlElement, names: str, metadata: Metadata) -> bool:
    """A large picture with a caption outweighs a word in a class, unless the box links to another story."""
    if box.tag in ("nav", "footer", "dialog", "form", "video", "menu") or _FOREIGN_NAME.search(names):
        return False
    if not any(map(_is_large, box.iter(*PICTURE_TAGS))):
        return False
    links = [link for link in box.iter("a") if next(link.iterancestors("figcaption"), None) is None]
    if any(is_other_story(link.get("href", ""), metadata.base, metadata.url) for link in links):
        return False
    # Zoom buttons wrap photos, and some sites set a photo beside the text in an <aside>.
    is_only_tool = box.tag in ("button", "aside") or bool(_TOOL_NAME.search(names))
    return (is_only_tool and not _CLUTTER_NAME.search(_TOOL_NAME.sub("", names))) or _has_caption(box)


def _is_clutter(element: HtmlElement, names: str) -> bool:
    tag = element.tag
    if tag == "a" and _SHARING_LINK.search(element.get("href", "")) and not (element.tail or "").strip():
        return True
    if tag == "footer" and next(element.iterancestors("figure", "blockquote"), None) is not None:
        return False
    if tag in _CLUTTER_TAGS or element.get("role") in _CLUTTER_ROLES:
        return True
    if not names or "caption" in names or "credit" in names:
        return False
    if _HIDDEN_NAME.search(names):
        return True
    if "read more" in names and tag != "a" and element.find(".//a") is None:
        # With no link, this folds a long caption or the rest of the story.
        return False
    # A link or a name inside a sentence belongs to it, whatever its class.
    return bool(_CLUTTER_NAME.search(names)) and not (tag in ("a", "span") and element.getparent().tag == "p")


def _join_drop_cap(element: HtmlElement) -> None:
    letter, following = text_of(element), element.getnext()
    if not 0 < len(letter) <= 2:
        return
    if element.tag in ("div", "p") and following is not None and not (element.tail or "").strip():
        following.text = letter + (following.text or "").lstrip()
        letter = ""
    elif following is not None and letter not in _ONE_LETTER_WORDS and not (element.tail or "").strip():
        # Indentation between the letter and the tag that holds the rest of its word.
        element.tail = None
    element.clear(keep_tail=True)
    element.tag, element.text = "span", letter


class Spared(NamedTuple):
    protected: set[HtmlElement]  # the boxes that hold the headline or most of the text
    picture_boxes: list[HtmlElement]  # clutter that may hold a photo, and is to go once the photos are found


def remove_clutter(body: HtmlElement, headline: HtmlElement | None, metadata: Metadata) -> Spared:
    """Removes boxes by their tag, role and names, and joins each drop cap to its word."""
    wrappers = _story_wrappers(body, headline)
    protected = {body}
    for anchor in [*([] if headline is None else [headline]), *body.xpath(".//*[@itemprop='articleBody']")[:1]]:
        protected.update([anchor, *anchor.iterancestors()])
    clutter, picture_boxes, drop_caps = [], [], []
    pending = [body]
    while pending:
        element = pending.pop()
        names = f"{element.get('class', '')} {element.get('id', '')}".strip()
        names = names and name_words(names)
        if element in wrappers and element.tag not in ("aside", "footer", "nav") and "comment" not in names:
            protected.add(element)
            _drop_misleading_classes(element)
        if element not in protected and _is_clutter(element, names):
            if not _may_hold_story_photo(element, names, metadata):
                clutter.append(element)
                continue
            picture_boxes.append(element)
        if names and _DROP_CAP.search(names):
            drop_caps.append(element)
        elif element.tag == "img" and re.fullmatch(r"[A-Z]", element.get("alt", "")):
            element.text = element.get("alt") if (element.tail or " ")[0].islower() else None
            drop_caps.append(element)
        if element.tag == "form":
            # ASP.NET wraps the whole page in one, which trafilatura would discard.
            element.tag = "div"
        pending.extend(element)
    for element in drop_caps:
        _join_drop_cap(element)
    remove(clutter, body)
    return Spared(protected, picture_boxes)
