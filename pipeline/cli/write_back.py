"""`--write` and `--sidecar`, which put a caption where a desk's other programs find it, and `newscap restore`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..core.errors import NewscapError

if TYPE_CHECKING:
    from ..desk.captioner import Caption
    from ..desk.embedding.writing import Outcome

Write = Annotated[
    bool,
    typer.Option("--write", help="Put the caption and alt text into the photo's file. What a person wrote is kept."),
]
Sidecar = Annotated[bool, typer.Option("--sidecar", help="Put them into an .xmp file beside the photo.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Also replace what a person wrote. `newscap restore` puts it back.")
]
Only = Annotated[list[str] | None, typer.Option("--only", metavar="FIELD", help="Write just alt-text, or caption.")]


@dataclass(frozen=True)
class WriteBack:
    """Where the command was asked to put captions, and what they may replace."""

    inside: bool
    beside: bool
    overwrite: bool = False
    only: Sequence[str] | None = None

    @property
    def is_wanted(self) -> bool:
        return self.inside or self.beside

    def check(self) -> None:
        """Before the model's seconds of loading."""
        from ..reading.metadata.exiftool import NOT_INSTALLED, is_installed

        if not self.is_wanted and (self.overwrite or self.only):
            raise NewscapError(f"{'--overwrite' if self.overwrite else '--only'} needs --write or --sidecar")
        if self.is_wanted and not is_installed():
            raise NewscapError(f"a caption cannot be written into a file, as {NOT_INSTALLED}")
        if self.only:
            self._options()

    def check_photo(self, photo: object, raw: Path | None = None) -> None:
        """Raises what `save` would, so that no model is asked in vain."""
        from ..desk.embedding.writing import check_write

        for file in [_file_of(photo), *filter(None, [raw])] if self.is_wanted else []:
            check_write(file, **self._options())

    def writes_caption(self, photo: object) -> bool:
        """False if the photo would get no more than its alt text."""
        from ..desk.embedding.writing import check_write

        options = self._options()
        return "caption" in options["fields"] and "caption" not in check_write(_file_of(photo), **options)

    def save(self, photo: object, result: "Caption", raw: Path | None = None) -> "Outcome":
        """`raw` is the RAW of the same shot. Its sidecar is written too, unless a person has worded that."""
        from ..desk.embedding.writing import Outcome, Wording, check_write, write_caption

        if not self.is_wanted:
            return Outcome()
        wording, options = Wording(result.caption, result.alt_text), self._options()
        left_in_raw = check_write(raw, **options) if raw else {}
        outcome = write_caption(_file_of(photo), wording, **options)
        if raw and left_in_raw:
            outcome.left[f"sidecar of {raw.name}"] = "a person wrote in it"
        elif raw:
            options["fields"] = [name for name in options["fields"] if name not in outcome.left]
            outcome.written += write_caption(raw, wording, **options).written
        return outcome

    def _options(self) -> dict[str, Any]:
        from ..desk.embedding.writing import FIELDS

        fields = [name.lower().replace("_", "-") for name in self.only or FIELDS]
        if unknown := [name for name in fields if name not in FIELDS]:
            raise NewscapError(f"--only {unknown[0]}: give {' or '.join(FIELDS)}")
        return {"inside": self.inside, "beside": self.beside, "overwrite": self.overwrite, "fields": fields}


def _file_of(photo: object) -> Path:
    if not isinstance(photo, str | os.PathLike):
        raise NewscapError("the photo was fetched, so it has no file to write to: save it, and give the file")
    return Path(photo)


def restore(
    paths: Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Photos, or folders of them.", exists=True)],
) -> None:
    """Put back the caption and alt text that a photo had before newscap last wrote to it."""
    from ..core.progress import say
    from ..desk.embedding.restoring import NothingToRestoreError, restore_caption
    from ..reading.photos.folders import list_photos

    listings = {path: list_photos(path) for path in paths if path.is_dir()}
    in_folders = [photo for listing in listings.values() for photo in (*listing.photos, *listing.raws.values())]
    named = [path for path in paths if path not in listings]
    # A photo that is given twice must not lose two writes.
    photos = {photo.resolve(): photo for photo in (*in_folders, *named)}.values()
    failed = restored = 0
    for photo in photos:
        try:
            print(_printable(f"{photo}\t{restore_caption(photo) or '(it had no caption)'}"))
            restored += 1
        except NewscapError as error:
            if photo in named or not isinstance(error, NothingToRestoreError):
                failed += 1
                say(_printable(f"Skipped: {error}"))
    if failed:
        raise NewscapError(f"{failed:,} failed, and {restored:,} captions were restored")
    if not restored:
        raise NewscapError(f"{paths[0]} holds no photo with a caption that newscap wrote")


def _printable(line: str) -> str:
    """A file's text must not steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\t" else " " for letter in line)
