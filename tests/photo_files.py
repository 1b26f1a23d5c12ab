"""Photos with metadata, and Word documents, for tests."""

import io
import json
import shutil
import subprocess
import zipfile

import pytest

from tests.corpora import noise

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="no ExifTool on PATH")


def exiftool(*arguments):
    return subprocess.run(["exiftool", *map(str, arguments)], capture_output=True, check=True).stdout


def tagged(path, *assignments, seed=0):
    """A photo that ExifTool itself has tagged."""
    path.parent.mkdir(parents=True, exist_ok=True)
    noise(seed).save(path)
    if assignments:
        exiftool("-overwrite_original", *assignments, path)
    return path


def all_tags(path):
    """As a plain ExifTool reads them, without those that describe the file's layout."""
    (tags,) = json.loads(exiftool("-json", "-G1", "-a", "-struct", "--System:all", "--Composite:all", path))
    return {name: value for name, value in tags.items() if "Offset" not in name and name != "SourceFile"}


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
