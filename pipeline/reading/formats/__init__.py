"""One reader per corpus format, and finding which file of a folder to read."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.errors import NewscapError
from ..corpus.settings import CorpusSettings
from ..corpus.source import SourceArticle, local_file
from ..crawler.listings import is_listing
from ..stories.story_files import named_instead, story_in_file
from . import breakingnews, goodnews
from .jsonl import read_jsonl
from .nytimes800k import read_nytimes800k
from .photo_folder import photo_folders, read_photo_folder
from .purpose import FOR_CORPUS, Purpose, at
from .sheet import read_csv
from .urls import read_urls
from .visualnews import read_visualnews
from .wordpress import is_export, read_wordpress

# In order of precedence, where a folder holds files of several kinds.
EXPECTED = {
    "goodnews": " or ".join(goodnews.MANIFESTS),
    "visualnews": "data.json",
    "breakingnews": f"data/MONTH/DAY/{breakingnews.DAY_FILE}",
    "nytimes800k": "mongoexport's .json or .jsonl file",
    "wordpress": "a WordPress export's .xml file",
    "jsonl": "a .jsonl file",
    "csv": "a .csv or .tsv file",
    "urls": "a .txt list, a sitemap or a feed",
    "photos": "photos with captions in their files",
}
_NOT_A_CORPUS = re.compile(r"[.~].*|(readme|licen[sc]e|synthetic|robots|notes|requirements)\.txt", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    format: str
    manifest: Path
    settings: CorpusSettings

    def articles(self, purpose: Purpose = FOR_CORPUS) -> Iterator[SourceArticle]:
        root = Path(self.settings.path)
        match self.format:
            case "goodnews":
                return goodnews.read_goodnews(self.manifest, root)
            case "visualnews":
                return read_visualnews(self.manifest)
            case "breakingnews":
                return breakingnews.read_breakingnews(self.manifest)
            case "nytimes800k":
                return read_nytimes800k(self.manifest, root)
            case "csv":
                return self._with_stories(read_csv(self.manifest, self.settings.columns, purpose), purpose)
            case "urls":
                return read_urls(self.manifest)
            case "wordpress":
                return read_wordpress(self.manifest, purpose)
            case "photos":
                return read_photo_folder(root, purpose)
        return self._with_stories(read_jsonl(self.manifest, purpose), purpose)

    def _with_stories(self, articles: Iterator[SourceArticle], purpose: Purpose) -> Iterator[SourceArticle]:
        """A body that is only the name of a file is read from that file, and one that is an address is its `url`."""
        for article in articles:
            with at(article.place, purpose):
                if not (name := named_instead(article.body)):
                    yield article
                elif name.lower().startswith(("http://", "https://")):
                    yield replace(article, body="", url=article.url or name)
                elif not os.path.isfile(file := local_file(self.manifest.parent, name) or name):  # noqa: PTH113
                    yield replace(article, url="", unusable="its body is the name of a file that is missing")
                else:
                    story = story_in_file(Path(file))
                    headline, date = article.headline or story.headline, article.date or story.date
                    yield replace(article, headline=headline, body=story.body, date=date)


def _head(path: Path) -> bytes:
    """The start of a text file, without its comments, and with UTF-16 made to look like ASCII."""
    with path.open("rb") as file:
        return re.sub(rb"(?m)^[\xbb-\xff]*#.*\n", b"", file.read(4096).replace(b"\0", b"").lower())


def _formats_of(path: Path) -> list[str]:
    """What the file may hold, the likeliest first."""
    name = path.name.lower()
    if name in goodnews.MANIFESTS:
        return ["goodnews"]
    if name == breakingnews.DAY_FILE:
        return ["breakingnews"]
    if name.endswith((".csv", ".tsv", ".tab", ".txt")):
        head = _head(path)
        # A sheet has a caption column; a bare list of addresses has none, whatever it is called.
        first_url = head.find(b"http")
        is_list = b"caption" not in head[: max(first_url, 0) or None] and (name.endswith(".txt") or _only_urls(head))
        return ["urls", "csv"] if is_list else ["csv", "urls"]
    if name.endswith((".json", ".jsonl", ".ndjson")):
        with path.open("rb") as file:
            head = file.read(2**20).replace(b"\0", b"")
        if b'"parsed_section"' in head:
            return ["nytimes800k", "jsonl"]
        if name == "data.json" and head.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"["):
            return ["visualnews"]
        return ["jsonl", "nytimes800k"] if not name.endswith(".json") or b'"body"' in head.partition(b"\n")[0] else []
    if name.endswith((".xml", ".wxr")) and is_export(path):
        return ["wordpress"]
    return ["urls"] if name.endswith((".xml", ".xml.gz", ".rss", ".atom")) else []


def _only_urls(head: bytes) -> bool:
    rows = [row for line in head.splitlines()[1:-1] if (row := line.strip(b'",; '))]
    return (
        b"http" in head
        and all(row.startswith(b"http") and b" " not in row for row in rows)
        and b"," not in head.partition(b"\n")[0]
    )


def _is_story(path: Path) -> bool:
    """A text file in which no line is only an address, and whose first line is no sheet's header."""
    if path.suffix.lower() != ".txt":
        return False
    head = _head(path)
    is_list = re.search(rb"(?m)^\W*(https?://|www\.)\S+\s*$", head) and b". " not in head
    return not is_list and not re.search(
        rb"[,;|\t]\W*(caption|image|url)\b|\b(caption|image|url)\W*[,;|\t]", head[:300]
    )


def _holds_photos(folder: Path, entries: list[Path], asked: str) -> bool:
    """Beside a workbook that cannot be read, photos are likelier to be its photos than a corpus of their own."""
    return (asked == "photos" or not _advice(entries)) and next(photo_folders(folder), None) is not None


def _advice(paths: list[Path]) -> str:
    endings = {path.suffix.lower() for path in paths}
    if endings & {".xlsx", ".xls", ".ods", ".numbers"}:
        return '; save a workbook as "CSV UTF-8"'
    return "; JSON must have one article on each line, in a .jsonl file" if ".json" in endings else ""


def find_source(settings: CorpusSettings) -> Source:
    folder, asked = Path(settings.path), settings.format
    if folder.is_file():
        raise NewscapError(
            f"corpus.path: give the corpus's folder, so that DVC sees its photos too, "
            f"and set corpus.manifest to {folder.name}"
        )
    if not folder.is_dir():
        raise NewscapError(f"corpus.path: there is no folder {folder}; set it to your corpus's folder")
    if settings.manifest:
        manifest = folder / settings.manifest
        if not manifest.is_file():
            raise NewscapError(f"corpus.manifest: there is no file {settings.manifest} in {folder}")
        formats = _formats_of(manifest) if asked == "auto" else [asked]
        if not formats and is_listing(_head(manifest)):
            formats = ["urls"]
        if not formats:
            raise NewscapError(
                f"corpus.format: cannot tell the format of {manifest}; choose from {', '.join(EXPECTED)}"
                + _advice([manifest])
            )
        if formats[0] == "urls" and is_export(manifest):
            raise NewscapError(f"corpus.format: {manifest} is a WordPress export, with its drafts; choose wordpress")
        return Source(formats[0], manifest, settings)

    entries = sorted(path for path in folder.iterdir() if not _NOT_A_CORPUS.fullmatch(path.name))
    files = {path: formats for path in entries if path.is_file() and (formats := _formats_of(path))}
    has_days = bool(breakingnews.day_files(folder))
    if asked == "auto" and all(map(_is_story, files)) and next(photo_folders(folder), None):
        files = {}
    for name in EXPECTED if asked == "auto" else [asked]:
        likely = [path for path, formats in files.items() if formats[0] == name]
        if (name == "breakingnews" and has_days) or (name == "photos" and _holds_photos(folder, entries, asked)):
            return Source(name, folder, settings)
        if name == "wordpress" and len(likely) > 1:
            return Source(name, folder, settings)
        fitting = likely or [path for path, formats in files.items() if name == asked and name in formats]
        if fitting and name == "jsonl" and asked == "auto":  # a sheet with captions is as likely the corpus
            fitting += [path for path, formats in files.items() if formats[0] == "csv" and b"caption" in _head(path)]
        if len(fitting) == 1 or (fitting and name == "goodnews"):  # GoodNews's two names are one file
            return Source(name, fitting[-1], settings)
        if fitting:
            names = ", ".join(path.name for path in fitting[:8])
            raise NewscapError(f"corpus.manifest: {folder} has several manifests ({names}); name the one to read")

    expected = (
        EXPECTED[asked] if asked != "auto" else "a .jsonl, .csv, .tsv, .txt or .xml file, photos, or a published corpus"
    )
    found = ", ".join(
        f"{path.name}/" if path.is_dir() else path.name
        for path in [*files, *(path for path in entries if path not in files)][:8]
    )
    likelier = next((formats[0] for formats in files.values()), "breakingnews" if has_days else None)
    hint = f"; is its format {likelier}?" if likelier else _advice(entries)
    raise NewscapError(f"corpus.path: expected {expected} in {folder}, and found {found or 'nothing'}{hint}")
