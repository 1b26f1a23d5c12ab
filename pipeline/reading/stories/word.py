"""The story in a Word document: finding the parts of its archive, and its headline."""

import io
import posixpath
import zipfile
from urllib.parse import unquote

from lxml import etree
from lxml.etree import _Element as Element

from ...core.errors import NewscapError, first_line
from ...core.story import Story
from ...language.text.normalise import paragraphs
from ..extraction.fragments import without_invisible
from .html_documents import decoded_html, read_html
from .web_archives import is_web_archive, read_web_archive
from .word_styles import Styles
from .word_text import Paragraph, read_paragraphs

MAX_TEXT_MB = 16  # of the parts that hold text, unpacked


class _Package:
    """A .docx file is a zip archive of parts, which refer to each other through lists of relationships."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._bytes_read = archive, 0
        self._names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        self._main = self._related("", "Type", "/officeDocument") or "word/document.xml"
        if not self._main.startswith("word/") or self._main not in self._names:
            raise NewscapError("the article is an archive, or another program's document: save it as .docx or text")

    def _content(self, part: str) -> bytes:
        self._bytes_read += self._archive.getinfo(self._names[part]).file_size
        if self._bytes_read > MAX_TEXT_MB * 2**20:
            raise NewscapError(f"the document unpacks to over {MAX_TEXT_MB} MB: give one article, or its opening")
        return self._archive.read(self._names[part])

    def _xml(self, part: str) -> Element:
        """Without namespaces, since Word has two sets of them for the same elements. A missing part is empty."""
        if part not in self._names:
            return etree.Element("missing")
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        root = etree.fromstring(self._content(part), parser)
        for element in root.iter():
            element.tag = etree.QName(element).localname
            for name, value in element.items():
                element.set(name.rpartition("}")[2], value)
        return root

    def _related(self, part: str, key: str, ending: str) -> str:
        """The part that `part` refers to, by a relationship whose attribute `key` ends so."""
        folder, name = posixpath.split(part)
        for relationship in self._xml(posixpath.join(folder, "_rels", f"{name}.rels")):
            if f"/{relationship.get(key)}".endswith(ending):
                target = posixpath.join("/", folder, unquote(relationship.get("Target", "")))
                return posixpath.normpath(target).lstrip("/").lower()
        return ""

    def _embedded(self, reference: Element) -> list[Paragraph]:
        """Programs that export to Word often wrap a page of HTML, which Word converts when it opens the file."""
        part = self._related(self._main, "Id", f"/{reference.get('id')}")
        if part not in self._names or not part.endswith((".html", ".htm", ".xhtml", ".mht", ".mhtml")):
            raise NewscapError("the document takes its text from another file: open it in Word, and save it again")
        content, charset = self._content(part), None
        if is_web_archive(content):
            content, charset, *_ = read_web_archive(content)
        story = read_html(decoded_html(content, charset))
        return [each for each in (Paragraph(story.headline, is_heading=True), Paragraph(story.body)) if each.text]

    def paragraphs(self) -> list[Paragraph]:
        styles = Styles(self._xml(self._related(self._main, "Type", "/styles") or "word/styles.xml"))
        return read_paragraphs(self._xml(self._main), styles, self._embedded)


def read_docx(content: bytes) -> Story:
    """Its headline is a title or a heading at the very top, or empty."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            found = _Package(archive).paragraphs()
    except NewscapError:
        raise
    except Exception as error:  # the archive, its compression and its XML each have errors of their own
        raise NewscapError(f"the Word document is damaged ({first_line(error)}): save it again") from None
    headline = found.pop(0).text if found and found[0].is_heading else ""
    body = without_invisible("\n\n".join(each.text for each in found))
    return Story(" ".join(without_invisible(headline).split()), "\n\n".join(paragraphs(body)))
