"""The paragraphs of a Word document's XML, as they read on the page with every tracked change accepted.

An element that is not named here is read through, so that no link, smart tag or other wrapper loses its words.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from lxml.etree import _Element as Element

from .word_styles import Styles, is_on, value_of

# Deleted text, the old place of moved text, and the pronunciation that is printed above a word.
_LEFT_OUT = ("del", "moveFrom", "rt")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Tables of contents and their like repeat the story, and NOTEREF is a footnote's mark.
_FIELDS_LEFT_OUT = ("TOC", "TOA", "INDEX", "NOTEREF")
_PRIVATE_USE = range(0xE000, 0xF900)  # where fonts such as Wingdings keep their pictures


class Paragraph(NamedTuple):
    text: str
    is_heading: bool = False


@dataclass
class _Field:
    """A field that has begun. Its code comes first, and then the text that it shows."""

    code: str = ""
    is_past_code: bool = False

    @property
    def is_shown(self) -> bool:
        return self.is_past_code and self.code.strip().upper().partition(" ")[0] not in _FIELDS_LEFT_OUT


def _is_left_out(element: Element) -> bool:
    match element.tag:
        case "sdt":  # a content control that nobody filled in shows only its prompt
            gallery = value_of(element.find("sdtPr/docPartObj/docPartGallery"))
            return is_on(element.find("sdtPr/showingPlcHdr")) or gallery == "Table of Contents"
        case "tr":
            return element.find("trPr/del") is not None or is_on(element.find("trPr/hidden"))
        case "tc":
            return element.find("tcPr/cellDel") is not None
        case "fldSimple":
            return not _Field(element.get("instr", ""), is_past_code=True).is_shown
        case "anchor" | "inline":  # a text box that the selection pane hides
            return element.xpath("docPr/@hidden") in (["1"], ["true"])
        case "shape" | "rect":
            return "visibility:hidden" in element.get("style", "").replace(" ", "")
    return element.tag in _LEFT_OUT or element.tag.endswith("Pr")  # the latter hold only properties


def _chosen_entry(field_start: Element) -> str:
    """A drop-down form field keeps its text among its settings."""
    entries = [value_of(entry) for entry in field_start.iterfind("ffData/ddList/listEntry")]
    choices = [value_of(field_start.find(f"ffData/ddList/{name}")) for name in ("result", "default")]
    position = int(choices[0] or choices[1] or 0)
    return "".join(entries[position : position + 1])


class _Reader:
    """Reads one flow of text: the document's own, or that of a text box."""

    def __init__(self, styles: Styles, embedded: Callable[[Element], list[Paragraph]]) -> None:
        self._styles, self._embedded = styles, embedded
        self._paragraphs: list[Paragraph] = []
        self._boxes: list[Paragraph] = []
        self._pieces: list[str] = []  # of the paragraph that is being read
        self._fields: list[_Field] = []
        self._paragraph_style = self._table_style = ""

    def read(self, flow: Element) -> list[Paragraph]:
        self._read_children(flow)
        self._end_paragraph()
        if not all(field.is_shown for field in self._fields):
            raise ValueError("a field is never closed")
        return self._paragraphs + self._boxes  # so that no sidebar or pull quote is taken for the lead

    def _read_children(self, parent: Element, is_visible: bool = True) -> None:
        for element in parent:
            if _is_left_out(element):
                continue
            match element.tag:
                case "p":
                    self._read_paragraph(element)
                case "r":
                    self._read_children(element, is_visible and self._is_visible(element))
                case "tbl":
                    outer, self._table_style = self._table_style, value_of(element.find("tblPr/tblStyle"))
                    self._read_children(element)
                    self._table_style = outer
                case "tc":
                    self._read_children(element)
                    self._end_paragraph()
                case "AlternateContent":  # the same content twice, for newer and for older programs
                    for version in element.xpath("Fallback[.//t]") or element[:1]:
                        self._read_children(version, is_visible)
                case "txbxContent":
                    self._boxes += _Reader(self._styles, self._embedded).read(element) if is_visible else []
                case "altChunk" | "subDoc":
                    self._paragraphs += self._embedded(element)
                case "fldChar":
                    self._follow_field(element, is_visible)
                case "instrText" if self._fields:
                    self._fields[-1].code += element.text or ""
                case "t" | "sym" | "tab" | "ptab" | "br" | "cr" | "noBreakHyphen":
                    self._add(_text_of(element), is_visible)
                case _:
                    self._read_children(element, is_visible)

    def _add(self, text: str, is_visible: bool) -> None:
        if is_visible and all(field.is_shown for field in self._fields):
            self._pieces.append(text)

    def _has(self, run: Element, *effects: str) -> bool:
        return any(self._styles.has(effect, run, (self._paragraph_style, self._table_style)) for effect in effects)

    def _is_visible(self, run: Element) -> bool:
        is_note_mark = run.find("footnoteReference") is not None or run.find("endnoteReference") is not None
        has_own_mark = is_note_mark and bool(run.xpath("*/@customMarkFollows"))
        return not has_own_mark and not self._has(run, "vanish", "strike", "dstrike")

    def _follow_field(self, mark: Element, is_visible: bool) -> None:
        if (kind := mark.get("fldCharType")) == "begin":
            self._add(_chosen_entry(mark), is_visible)
            self._fields.append(_Field())
        elif kind == "separate" and self._fields:
            self._fields[-1].is_past_code = True
        elif kind == "end" and self._fields:
            self._fields.pop()

    def _read_paragraph(self, paragraph: Element) -> None:
        self._paragraph_style = self._styles.paragraph_style(paragraph)
        self._read_children(paragraph, is_visible=not self._styles.is_beside_the_story(paragraph))
        if self._boxes and not self._paragraphs and (self._boxes[0].is_heading or not "".join(self._pieces).strip()):
            self._paragraphs, self._boxes = self._boxes, []  # a box at the very top holds the headline
        if self._styles.is_drop_cap(paragraph) or paragraph.xpath("pPr/rPr/del | pPr/rPr/moveFrom"):
            return  # the next paragraph carries on from here
        is_heading, mark = self._styles.is_heading(paragraph), paragraph.find("pPr")
        if mark is not None and self._has(mark, "vanish") and not is_heading:
            self._pieces.append(" ")
        else:
            self._end_paragraph(is_heading)

    def _end_paragraph(self, is_heading: bool = False) -> None:
        if text := "".join(self._pieces).strip():
            self._paragraphs.append(Paragraph(text, is_heading))
        self._pieces = []


def _text_of(element: Element) -> str:
    if element.tag == "sym":
        code = int(element.get("char", "20"), 16)
        return " " if code in _PRIVATE_USE else chr(code)
    return _CHARACTERS.get(element.tag) or element.text or ""


def read_paragraphs(body: Element, styles: Styles, embedded: Callable[[Element], list[Paragraph]]) -> list[Paragraph]:
    """`embedded` reads another file that the document takes in."""
    return _Reader(styles, embedded).read(body)
