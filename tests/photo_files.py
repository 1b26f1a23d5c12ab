"""Photos with metadata, and Word documents, for tests."""

import io
import json
import re
import shutil
import struct
import subprocess
import zipfile
from pathlib import Path

import pytest

from pipeline.reading.metadata import exiftool_process
from tests.corpora import noise

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="no ExifTool on PATH")


def exiftool(*arguments):
    return subprocess.run(["exiftool", *map(str, arguments)], capture_output=True, check=True).stdout


def _quickly(*arguments):
    """Through the process that stays open, which spares each call a fifth of a second."""
    if any("\n" in str(argument) for argument in arguments):
        return exiftool(*arguments)
    with exiftool_process.exiftool() as tool:
        answer = tool.run(list(map(str, arguments)))
    assert not re.search("^(Error|Nothing to do)", answer.complaints, re.MULTILINE), answer.complaints
    return answer.output


def retagged(path, *assignments):
    """As if someone had edited the file in another program."""
    _quickly("-overwrite_original", *assignments, path.absolute())
    return path


def tagged(path, *assignments, seed=0):
    """A photo that ExifTool itself has tagged."""
    path.parent.mkdir(parents=True, exist_ok=True)
    noise(seed).save(path)
    if assignments:
        retagged(path, *assignments)
    return path


def all_tags(path, *options):
    """As ExifTool reads them, without those that describe the file's layout."""
    wanted = ["-json", "-G1", "-a", "-struct", "--System:all", "--Composite:all", *options]
    (tags,) = json.loads(_quickly(*wanted, Path(path).absolute()))
    return {name: value for name, value in tags.items() if "Offset" not in name and name != "SourceFile"}


def sidecar(path, *assignments):
    _quickly(*assignments, "-o", path.absolute())
    return path


def xmp(properties, about=""):
    """A packet as a program other than ExifTool might write it."""
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description rdf:about="{about}" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:other="urn:other/" '
        'xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" xmlns:plus="http://ns.useplus.org/ldf/xmp/1.0/">'
        f"{properties}</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def with_segments(path, *bodies, kind=0xE1):
    """Puts segments at the start of a JPEG."""
    content = path.read_bytes()
    added = b"".join(struct.pack(">BBH", 0xFF, kind, len(body) + 2) + body for body in bodies)
    path.write_bytes(content[:2] + added + content[2:])
    return path


def signed(path):
    """With the opening boxes of a C2PA manifest."""
    description = b"jumdc2pa\x00\x11\x00\x10\x80\x00\x00\xaa\x00\x38\x9b\x71\x03c2pa\0"
    box = b"jumb" + struct.pack(">I", len(description) + 4) + description
    return with_segments(path, b"JP\0\1\0\0\0\1" + struct.pack(">I", len(box) + 4) + box, kind=0xEB)


def raw_file(path, picture=None, orientation=1):
    """Laid out as a NEF is: a TIFF whose first picture is a grey thumbnail, with a large JPEG in a directory below."""

    def directory(fields):
        return struct.pack("<H", len(fields)) + b"".join(struct.pack("<HHII", *each) for each in fields) + bytes(4)

    (picture or noise(0)).save(preview := io.BytesIO(), "JPEG")
    shorts = {256: 4, 257: 4, 258: 8, 259: 1, 262: 1, 274: orientation, 277: 1, 278: 4}
    longs = {254: 1, 273: 8, 279: 16, 330: 30}
    first = [(271, 2, 6, 24), *((tag, 3, 1, value) for tag, value in shorts.items())]
    first += [(tag, 4, 1, value) for tag, value in longs.items()]
    below = directory([(254, 4, 1, 1), (259, 3, 1, 6), (513, 4, 1, 300), (514, 4, 1, len(preview.getvalue()))])
    head = b"II*\0" + struct.pack("<I", 84) + b"\x80" * 16 + b"NIKON\0" + below + directory(sorted(first))
    path.write_bytes(head.ljust(300, b"\0") + preview.getvalue())
    return path


def docx(body):
    """`body` is Word's XML for the paragraphs."""
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    style = '<w:style w:type="paragraph" w:styleId="Title"><w:name w:val="Title"/></w:style>'
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w:document {namespace}><w:body>{body}</w:body></w:document>")
        archive.writestr("word/styles.xml", f"<w:styles {namespace}>{style}</w:styles>")
    return file.getvalue()


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def word_story(headline, body):
    return docx(f'<w:p><w:pPr><w:pStyle w:val="Title"/></w:pPr>{run(headline)}</w:p><w:p>{run(body)}</w:p>')
