"""`--write` and `--sidecar`, which put a caption where a desk's other programs find it, and `newscap restore`."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import NewscapError

if TYPE_CHECKING:
    from ..desk.captioner import Caption

Write = Annotated[bool, typer.Option("--write", help="Put the caption and alt text into the photo's file.")]
Sidecar = Annotated[bool, typer.Option("--sidecar", help="Put them into an .xmp file beside the photo.")]


@dataclass(frozen=True)
class WriteBack:
    """Where the command was asked to put captions."""

    inside: bool
    beside: bool

    def check(self) -> None:
        """Before the model's seconds of loading."""
        from ..reading.metadata.exiftool import NOT_INSTALLED, is_installed

        if (self.inside or self.beside) and not is_installed():
            raise NewscapError(f"a caption cannot be written into a file, as {NOT_INSTALLED}")

    def save(self, photo: object, result: "Caption") -> list[Path]:
        """Returns the files that were written."""
        from ..desk.embedding.writing import Wording, write_caption

        if not (self.inside or self.beside):
            return []
        if not isinstance(photo, str | os.PathLike):
            raise NewscapError("the photo was fetched, so it has no file to write to: save it, and give the file")
        wording = Wording(result.caption, result.alt_text)
        return write_caption(Path(photo), wording, inside=self.inside, beside=self.beside)


def restore(
    paths: Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Photos, or folders of them.", exists=True)],
) -> None:
    """Put back the caption that a photo had before newscap last wrote one."""
    from ..core.progress import say
    from ..desk.embedding.writing import restore_caption
    from ..reading.formats.photo_folder import photos_in

    photos = dict.fromkeys(photo for path in paths for photo in (photos_in(path) if path.is_dir() else [path]))
    if not photos:
        raise NewscapError(f"{paths[0]} holds no photo")
    failed = 0
    for photo in photos:
        try:
            line = f"{photo}\t{restore_caption(photo) or '(it had no caption)'}"
            print("".join(letter if letter.isprintable() or letter == "\t" else " " for letter in line))
        except NewscapError as error:
            failed += 1
            say(f"Skipped: {error}")
    if failed:
        raise NewscapError(f"{failed:,} failed, and {len(photos) - failed:,} captions were restored")
