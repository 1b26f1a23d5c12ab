"""Removing what surrounds and interrupts a story: menus, teasers, sharing tools and hidden labels."""

import re
from collections import Counter
from functools import cache

from lxml import etree
from lxml.html import HtmlElement

from pipeline.crawl.extraction.addresses import absolute, leaves_page, site_of
from pipeline.crawl.extraction.metadata import Metadata
from pipeline.crawl.extraction.page import remove, text_of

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
_HIDDEN_NAME = re.compile(r"\b(?:visually ?hidden|sr only|screen reader(?: text| only)?|show for sr|offscreen)\b")
# Classes that describe a post or a state say nothing of the element's role: "tag-sharing", "has-sidebar".
_INCIDENTAL_CLASS = re.compile(r"(?<!\S)(?:(?:tag|category|has|with|no|is|topic)[-_]\S*|[^\s\[:]*+[\[:]\S*)")
_WORD_BOUNDARY = re.compile(r"[-_]+|(?<=[a-z])(?=[A-Z])")
_DROP_CAP = re.compile(r"drop ?cap|initial letter|first letter|\bdrop$")
_ONE_LETTER_WORDS = frozenset("AEIOY")
_PROSE_CHARACTERS = 60
_LONGEST_CARD = 450
_HEADINGS = ("h1", "h2", "h3", "h4", "h5")


def name_words(names: str) -> str:
    """Class names in any convention as lower-case words: "articleBody img__wrap" -> "article body img wrap"."""
    return _WORD_BOUNDARY.sub(" ", _INCIDENTAL_CLASS.sub("", names[:400])).lower()


def remove_code(tree: HtmlElement) -> None:
    etree.strip_elements(tree, *_NEVER_CONTENT, with_tail=False)


def _prose_by_element(body: HtmlElement) -> Counter[HtmlElement]:
    prose: Counter[HtmlElement] = Counter()
    for element in reversed(list(body.iter())):
        if element.tag != "a":
            own = len((element.text or "").strip())
            if own > _PROSE_CHARACTERS:
                prose[element] += own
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


def _holds_photo(element: HtmlElement) -> bool:
    return next(element.iter("img", "amp-img", "picture"), None) is not None


def _is_clutter(element: HtmlElement, names: str) -> bool:
    tag = element.tag
    if tag in ("button", "aside") and _holds_photo(element) and not _CLUTTER_NAME.search(names):
        # Zoom buttons wrap photos, and some sites set a photo beside the text in an <aside>.
        return tag == "aside" and element.find(".//a") is not None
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


def _teasers(body: HtmlElement, metadata: Metadata, protected: set[HtmlElement]) -> list[HtmlElement]:
    """Cards built around a heading that links to another page of the site."""
    cards: dict[HtmlElement, None] = {}
    length = cache(lambda element: len(text_of(element)))
    for heading in body.iter(*_HEADINGS):
        link = next(heading.iter("a"), None)
        if link is None:
            link = next(heading.iterancestors("a"), None)
        if link is None or heading in protected or length(link) < max(10, 0.8 * length(heading)):
            continue
        target = absolute(link.get("href", ""), metadata.base)
        if site_of(target) != site_of(metadata.url) or not leaves_page(target, metadata.url):
            continue
        card = heading
        for ancestor in heading.iterancestors():
            if ancestor in protected:
                break
            if ancestor.tag == "article" or length(ancestor) <= _LONGEST_CARD:
                card = ancestor
            if ancestor.tag in ("article", "li"):
                break
        cards[card] = None
    return list(cards)


def remove_clutter(body: HtmlElement, headline: HtmlElement | None, metadata: Metadata) -> list[HtmlElement]:
    """Returns the empty marks left by teasers for other stories, which tell an index from an article."""
    wrappers = _story_wrappers(body, headline)
    protected = {body}
    for anchor in [*([] if headline is None else [headline]), *body.xpath(".//*[@itemprop='articleBody']")[:1]]:
        protected.update([anchor, *anchor.iterancestors()])
    clutter, drop_caps = [], []
    pending = [body]
    while pending:
        element = pending.pop()
        names = f"{element.get('class', '')} {element.get('id', '')}".strip()
        names = names and name_words(names)
        if element in wrappers and element.tag not in ("aside", "footer", "nav") and "comment" not in names:
            protected.add(element)
            _drop_misleading_classes(element)
        if element not in protected and _is_clutter(element, names):
            clutter.append(element)
            continue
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
    teasers = _teasers(body, metadata, protected)
    remove(teasers, body)
    return teasers
