"""What a Word document's formatting means for its text: hidden, struck out, a heading or a caption."""

import re
from collections.abc import Iterator

from lxml.etree import _Element as Element

_HEADING = re.compile(r"title|headline|heading ?[1-3]")


def value_of(element: Element | None) -> str:
    return "" if element is None else element.get("val", "")


def is_on(switch: Element | None) -> bool:
    """A switch that has no value is on."""
    return switch is not None and value_of(switch) not in ("0", "false", "off")


class Styles:
    """The styles of one document. Its XML, like the text's, has lost Word's namespace."""

    def __init__(self, sheet: Element) -> None:
        self._by_id = {style.get("styleId", ""): style for style in sheet.iterfind("style")}
        self._defaults = {
            style.get("type"): key for key, style in self._by_id.items() if style.get("default") in ("1", "true", "on")
        }
        self._run_defaults = sheet.find("docDefaults/rPrDefault")
        self._found: dict[tuple[str, str], Element | None] = {}

    def _lineage(self, style_id: str) -> Iterator[Element]:
        """The style, and then those on which it is based."""
        seen = set()
        while style_id in self._by_id and style_id not in seen:
            seen.add(style_id)
            yield self._by_id[style_id]
            style_id = value_of(self._by_id[style_id].find("basedOn"))

    def _inherited(self, style_id: str, path: str) -> Element | None:
        if (style_id, path) not in self._found:
            settings = (style.find(path) for style in self._lineage(style_id))
            self._found[style_id, path] = next((each for each in settings if each is not None), None)
        return self._found[style_id, path]

    def paragraph_style(self, paragraph: Element) -> str:
        return value_of(paragraph.find("pPr/pStyle")) or self._defaults.get("paragraph", "")

    def has(self, effect: str, run: Element, outer_styles: tuple[str, ...]) -> bool:
        """Whether a run, or a paragraph's mark, has an effect. `outer_styles` are its paragraph's and its table's."""
        path = f"rPr/{effect}"
        if (direct := run.find(path)) is not None:
            return is_on(direct)
        own_style = value_of(run.find("rPr/rStyle")) or self._defaults.get("character", "")
        settings = [self._inherited(style_id, path) for style_id in (own_style, *outer_styles)]
        by_default = self._run_defaults is not None and is_on(self._run_defaults.find(path))
        if effect == "dstrike":
            return next((is_on(each) for each in settings if each is not None), by_default)
        # Hiding and single striking toggle: two styles that both set one cancel out (ECMA-376, part 1, 17.7.3).
        return by_default or sum(map(is_on, settings)) % 2 == 1

    def _names(self, paragraph: Element) -> list[str]:
        """Word stores the English names of its own styles, whatever language it shows them in."""
        style_id = self.paragraph_style(paragraph)
        return [value_of(style.find("name")).lower() for style in self._lineage(style_id)] or [style_id.lower()]

    def is_heading(self, paragraph: Element) -> bool:
        return any(map(_HEADING.fullmatch, self._names(paragraph)))

    def is_beside_the_story(self, paragraph: Element) -> bool:
        """A picture's caption, or a line of a table of contents."""
        return any(name == "caption" or name.startswith("toc ") for name in self._names(paragraph))

    def is_drop_cap(self, paragraph: Element) -> bool:
        frame = paragraph.find("pPr/framePr")
        if frame is None:
            frame = self._inherited(self.paragraph_style(paragraph), "pPr/framePr")
        return frame is not None and frame.get("dropCap") in ("drop", "margin")
