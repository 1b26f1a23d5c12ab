"""What a page's layout shows without any class name: which text is where, and which paragraphs are set alike."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from lxml.html import HtmlElement

from .page import Passage, count_words, read_passages

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
PICTURE_TAGS = ("img", "amp-img", "picture")
PROSE_WORDS = 12
LARGE_WIDTH = 250  # pixels, of a picture that is more than a thumbnail
_LONGEST_FRAME = 600  # characters, of a box that may hold a picture and only words about it

Style = tuple[object, ...]


def style_of(block: HtmlElement) -> Style:
    """Equal for the paragraphs that one template wrote, even in different containers."""
    parent = block.getparent()
    named = next((holder for holder in block.iterancestors() if holder.get("class")), parent)
    return block.tag, block.get("class", ""), parent.tag, named.get("class", ""), named is parent


def kind_of(element: HtmlElement) -> tuple[str, str]:
    """Equal for boxes that one template wrote. Later classes are left out, as they often number a post."""
    return element.tag, next(iter(element.get("class", "").split()), "")


def is_prose(passage: Passage) -> bool:
    return count_words(passage.text) >= PROSE_WORDS and passage.link_share < 0.5


def commonest_style(passages: Iterable[Passage]) -> Style | None:
    """By the amount of text."""
    weights: Counter[Style] = Counter()
    for passage in passages:
        weights[style_of(passage.block)] += len(passage.text)
    return max(weights, key=weights.__getitem__, default=None)


class Outline:
    """Of the page as it is now. Make a new one after removing anything."""

    def __init__(self, root: HtmlElement, headline: HtmlElement | None) -> None:
        self.root, self.headline = root, headline
        self.above_headline = {root} if headline is None else {headline, *headline.iterancestors()}
        self.passages = read_passages(root)
        self._inside: dict[HtmlElement, list[Passage]] = defaultdict(list)
        self._lengths: Counter[HtmlElement] = Counter()
        for passage in self.passages:
            for holder in (passage.block, *passage.block.iterancestors()):
                self._inside[holder].append(passage)
                self._lengths[holder] += len(passage.text)

    def inside(self, box: HtmlElement) -> list[Passage]:
        return self._inside.get(box, [])

    def length(self, box: HtmlElement) -> int:
        return self._lengths[box]

    def paragraphs(self) -> list[Passage]:
        """The prose from the headline on, but for what stands in a small box with a picture and so may be a caption."""
        frames = set()
        for picture in self.root.iter(*PICTURE_TAGS):
            for holder in picture.iterancestors():
                if holder in frames or holder in self.above_headline or not self._may_be_frame(holder):
                    break
                frames.add(holder)
        heading = [] if self.headline is None else self.inside(self.headline)
        start = self.passages.index(heading[-1]) + 1 if heading else 0
        return [
            passage
            for passage in self.passages[start:]
            if is_prose(passage)
            and passage.block.tag not in HEADINGS
            and frames.isdisjoint(passage.block.iterancestors())
        ]

    def _may_be_frame(self, box: HtmlElement) -> bool:
        if box.tag == "figure":
            return True
        if self.length(box) > _LONGEST_FRAME:
            return False
        styles = [style_of(passage.block) for passage in self.inside(box) if is_prose(passage)]
        return len(styles) == len(set(styles))  # two paragraphs that are set alike are a story's

    def story_blocks(self) -> list[HtmlElement]:
        """Every block that is set like most of the story's paragraphs."""
        paragraphs = self.paragraphs() or list(filter(is_prose, self.passages))
        style = commonest_style(paragraphs)
        blocks = dict.fromkeys(passage.block for passage in self.passages)
        return [block for block in blocks if style and block.tag == style[0] and style_of(block) == style]
