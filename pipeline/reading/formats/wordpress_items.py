"""The items of a WordPress export.

WordPress prints an export piece by piece, and often breaks the rules of XML: with control characters and stray bytes,
a bare & or <, HTML's entities, a ]]> inside CDATA, a prefix that it never declares, or PHP's warnings anywhere. An XML
parser stops at each, or in its lenient mode drops text unasked. So the few fields that matter are found by their tags.
"""

import codecs
import html
import mmap
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from w3lib.encoding import html_body_declared_encoding

from ...core.errors import NewscapError

_HEAD_BYTES = 2**18  # warnings may precede the first tag
_FIELDS = {
    **{name: name for name in ("title", "link", "guid")},
    **{f"{name}:encoded": name for name in ("content", "excerpt")},
    **{f"wp:{name}": name for name in ("status", "menu_order", "attachment_url", "meta_key", "meta_value")},
    **{f"wp:post_{name}": f"post_{name}" for name in ("id", "date", "type", "parent", "password")},
}
_OPEN, _CLOSE = b"<![CDATA[", b"]]>"
_TAG = re.compile(rb"<!--|<!\[CDATA\[|<(?P<closes>/?)(?P<name>[\w:.-]++)(?P<rest>[\s/][^<>]*+)?>")
_CDATA_NEXT = re.compile(rb"\s*<!\[CDATA\[")
_PHP_WARNING = re.compile(
    r"(?:<br ?/?>\s*<b>|\n(?:PHP )?)(?:Warning|Notice|Deprecated|Strict Standards)(?:</b>)?: .{0,2000}?"
    r" on line (?:<b>)?\d+(?:</b><br ?/?>)?"
)
_ENTITY = re.compile(r"&#?\w{1,30};")  # with its semicolon, so that "?a=1&copy=2" survives
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_STRAY_BYTES = re.compile("[\udc80-\udcff]+")


class Item(NamedTuple):
    """A post, a page, an attachment or anything else that the site stores as one."""

    place: str
    fields: dict[str, str]  # by the names in _FIELDS, and empty where it has none
    meta: dict[str, str]


def is_export(path: Path) -> bool:
    """Whether the file is WXR, and no ordinary feed."""
    with path.open("rb") as file:
        start = file.read(_HEAD_BYTES).replace(b"\0", b"").partition(b"<item>")[0]
    return bool(re.search(rb"""xmlns:\w+=["']https?://wordpress\.org/export/|<wp:wxr_version>""", start))


class _Export:
    def __init__(self, path: Path, content: bytes | mmap.mmap) -> None:
        self._path, self._content = path, content
        self._position = self._counted_to = 0
        self._line = 1
        head = content[:_HEAD_BYTES]
        declared = html_body_declared_encoding(head.lstrip())
        self._stray_encoding = declared if declared and not declared.startswith("utf") else "windows-1252"
        # A program that rewrites an export may give the namespaces other prefixes.
        namespaces = re.findall(r"""xmlns:(\w+)=["']([^"']*)""", head.decode(errors="replace"))
        signs = (("wordpress.org/export/", "wp"), ("/excerpt", "excerpt"), ("/modules/content", "content"))
        self._prefixes = {prefix: usual for prefix, address in namespaces for sign, usual in signs if sign in address}

    def _place(self) -> str:
        self._line += self._content[self._counted_to : self._position].count(b"\n")
        self._counted_to = self._position
        return f"{self._path}, line {self._line}"

    def _damaged(self, cause: str) -> NewscapError:
        return NewscapError(f"{self._place()}: the export is damaged or cut short ({cause}); export it again")

    def _up_to(self, ending: bytes) -> bytes:
        """Reads on, past the next `ending` that stands outside CDATA."""
        start = end = self._position
        while (end := self._content.find(ending, end)) >= 0:
            raw = self._content[start:end]
            if b"</wp:post_type>" in raw or b"</wp:post_id>" in raw:  # or a draft could become part of another post
                break
            end += len(ending)
            if ending == _CLOSE or raw.rfind(_OPEN) <= raw.rfind(_CLOSE):
                self._position = end
                return raw
        raise self._damaged(f"{ending.decode()} is missing")

    def _text(self, raw: bytes) -> str:
        text = _STRAY_BYTES.sub(
            lambda stray: stray[0].encode(errors="surrogateescape").decode(self._stray_encoding, "replace"),
            raw.decode(errors="surrogateescape"),
        )
        if "<![CDATA[" in text:  # what stands around it can only be a warning
            text = text.partition("<![CDATA[")[2].replace("]]><![CDATA[", "").rpartition("]]>")[0]
        else:
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _PHP_WARNING.sub("", text))
        return re.sub(r"\r\n?", "\n", _CONTROL.sub("", text)).strip()

    def _events(self) -> Iterator[tuple[str, str]]:
        """Each tag's name, after a slash if it closes an element. A field comes once, with its text."""
        while tag := _TAG.search(self._content, self._position):
            self._position = tag.end()
            if not tag["name"]:
                self._up_to(_CLOSE if tag[0] == _OPEN else b"-->")
                continue
            prefix, colon, name = tag["name"].decode().rpartition(":")
            name = self._prefixes.get(prefix, prefix) + colon + name
            if tag["closes"]:
                yield f"/{name}", ""
            elif tag[0].endswith(b"/>"):
                continue
            elif name in _FIELDS:
                yield name, self._text(self._up_to(b"</%b>" % tag["name"]))
            elif _CDATA_NEXT.match(self._content, self._position):
                self._up_to(b"</%b>" % tag["name"])
            else:
                yield name, ""

    def items(self) -> Iterator[Item]:
        item, meta_key, is_whole = None, None, False
        for name, text in self._events():
            if name == "item":
                if item:
                    raise self._damaged("</item> is missing")
                item, is_whole = Item(self._place(), defaultdict(str), {}), False
            elif item is None:
                is_whole = is_whole or name in ("/channel", "/rss")
            elif name == "/item":
                yield item
                item = None
            elif name in ("wp:postmeta", "/wp:postmeta"):  # comments have keys and values too
                meta_key = "" if name == "wp:postmeta" else None
            elif name == "wp:meta_key" and meta_key is not None:
                meta_key = text
            elif name == "wp:meta_value" and meta_key:
                item.meta[meta_key] = text
            elif name in _FIELDS:
                item.fields.setdefault(_FIELDS[name], text)
        if not is_whole:
            raise self._damaged("</rss> is missing")


def read_items(path: Path) -> Iterator[Item]:
    """One at a time, as a site's export may not fit in memory."""
    if not path.stat().st_size:
        raise NewscapError(f"{path}: the export is empty; export it again")
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        is_utf16 = content[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        yield from _Export(path, content[:].decode("utf-16", "replace").encode() if is_utf16 else content).items()
