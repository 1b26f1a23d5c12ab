"""One reader per corpus format, and finding which file of a folder to read. `catalogue` lists the formats."""

import re
from pathlib import Path

from ...core.errors import NewscapError
from ..corpus.settings import CorpusSettings
from ..crawler.listings import is_listing
from . import breakingnews
from .catalogue import FORMATS, Source
from .photo_folder import photo_folders
from .sniffing import Fit, head_of, is_story
from .wordpress_items import is_export

_NOT_A_CORPUS = re.compile(r"[.~].*|(readme|licen[sc]e|synthetic|robots|notes|requirements)\.txt", re.IGNORECASE)


def _formats_of(path: Path) -> list[str]:
    """What the file may hold, the likeliest first."""
    fits = {name: each.fits(path) for name, each in FORMATS.items()}
    return [name for level in (Fit.LIKELY, Fit.POSSIBLE) for name, fit in fits.items() if fit == level]


def _holds_photos(folder: Path, entries: list[Path], asked: str) -> bool:
    """Beside a workbook that cannot be read, photos are likelier to be its photos than a corpus of their own."""
    return (asked == "photos" or not _advice(entries)) and next(photo_folders(folder), None) is not None


def _advice(paths: list[Path]) -> str:
    endings = {path.suffix.lower() for path in paths}
    if endings & {".xlsx", ".xls", ".ods", ".numbers"}:
        return '; save a workbook as "CSV UTF-8"'
    return "; JSON must have one article on each line, in a .jsonl file" if ".json" in endings else ""


def _named_source(settings: CorpusSettings, manifest: Path) -> Source:
    """The source whose manifest the user named."""
    folder, asked = Path(settings.path), settings.format
    if not manifest.is_file():
        raise NewscapError(f"corpus.manifest: there is no file {settings.manifest} in {folder}")
    formats = _formats_of(manifest) if asked == "auto" else [asked]
    if not formats and is_listing(head_of(manifest)):
        formats = ["urls"]
    if not formats:
        raise NewscapError(
            f"corpus.format: cannot tell the format of {manifest}; choose from {', '.join(FORMATS)}"
            + _advice([manifest])
        )
    if formats[0] == "urls" and is_export(manifest):
        raise NewscapError(f"corpus.format: {manifest} is a WordPress export, with its drafts; choose wordpress")
    return Source(formats[0], manifest, settings)


def _source_in_folder(settings: CorpusSettings) -> Source:
    """The one manifest of the first format that the folder holds."""
    folder, asked = Path(settings.path), settings.format
    entries = sorted(path for path in folder.iterdir() if not _NOT_A_CORPUS.fullmatch(path.name))
    files = {path: formats for path in entries if path.is_file() and (formats := _formats_of(path))}
    has_days = bool(breakingnews.day_files(folder))
    if asked == "auto" and all(map(is_story, files)) and next(photo_folders(folder), None):
        files = {}
    # Most corpora hold photos, so a folder is taken for a corpus of photos only if nothing else fits.
    for name in sorted(FORMATS, key=lambda name: name == "photos") if asked == "auto" else [asked]:
        likely = [path for path, formats in files.items() if formats[0] == name]
        if (name == "breakingnews" and has_days) or (name == "photos" and _holds_photos(folder, entries, asked)):
            return Source(name, folder, settings)
        if name == "wordpress" and len(likely) > 1:
            return Source(name, folder, settings)
        fitting = likely or [path for path, formats in files.items() if name == asked and name in formats]
        if fitting and name == "jsonl" and asked == "auto":  # a sheet with captions is as likely the corpus
            fitting += [path for path, formats in files.items() if formats[0] == "csv" and b"caption" in head_of(path)]
        if len(fitting) == 1 or (fitting and name == "goodnews"):  # GoodNews's two names are one file
            return Source(name, fitting[-1], settings)
        if fitting:
            names = ", ".join(path.name for path in fitting[:8])
            raise NewscapError(f"corpus.manifest: {folder} has several manifests ({names}); name the one to read")

    expected = (
        FORMATS[asked].expected
        if asked != "auto"
        else "a .jsonl, .csv, .tsv, .txt or .xml file, photos, or a published corpus"
    )
    found = ", ".join(
        f"{path.name}/" if path.is_dir() else path.name
        for path in [*files, *(path for path in entries if path not in files)][:8]
    )
    likelier = next((formats[0] for formats in files.values()), "breakingnews" if has_days else None)
    hint = f"; is its format {likelier}?" if likelier else _advice(entries)
    raise NewscapError(f"corpus.path: expected {expected} in {folder}, and found {found or 'nothing'}{hint}")


def find_source(settings: CorpusSettings) -> Source:
    """Which file of the corpus's folder to read, and as what."""
    folder = Path(settings.path)
    if folder.is_file():
        raise NewscapError(
            f"corpus.path: give the corpus's folder, so that DVC sees its photos too, "
            f"and set corpus.manifest to {folder.name}"
        )
    if not folder.is_dir():
        raise NewscapError(f"corpus.path: there is no folder {folder}; set it to your corpus's folder")
    return _named_source(settings, folder / settings.manifest) if settings.manifest else _source_in_folder(settings)
