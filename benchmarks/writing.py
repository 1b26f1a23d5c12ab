"""Reading the facts of 100 photos and writing a caption into each, with ExifTool kept open and started for each call.

No model runs. The time is that of the processor, for Python and ExifTool together. It needs Linux or macOS.
"""

import os
import resource
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from PIL import Image

from benchmarks.measuring import arguments, finish, require
from pipeline.core.story import Facts
from pipeline.desk.embedding.writing import Wording, write_caption
from pipeline.desk.intake import read_facts
from pipeline.reading.metadata import exiftool, exiftool_process

WORDING = Wording("Ann Lee opens the new bridge in Elmford.", "A woman cuts a ribbon.")
TAGS = {"XMP-iptcExt:PersonInImage": ["Ann Lee"], "XMP-photoshop:City": "Elmford", "IPTC:By-line": "Bo Wu"}


@contextmanager
def started_anew() -> Iterator[exiftool_process.ExifTool]:
    with exiftool_process.exiftool() as tool:
        yield tool
    exiftool_process.stop()


def cpu_seconds(work: Callable[[], None]) -> float:
    def now() -> float:
        exiftool_process.stop()  # a child's time is counted once it has ended
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    started = now()
    work()
    return now() - started


def seconds_for_copies(original: Path, folder: Path, count: int) -> float:
    folder.mkdir()
    photos = [Path(shutil.copy(original, folder / f"{number}.jpg")) for number in range(count)]

    def caption_all() -> None:
        for photo in photos:
            require(read_facts(photo, Facts()).people == ("Ann Lee",), "the people")
            write_caption(photo, WORDING, inside=True, beside=False)

    seconds = cpu_seconds(caption_all)
    require(all(exiftool.tags_of(photo).text("XMP-dc:Description") == WORDING.caption for photo in photos), "a caption")
    return seconds


def main() -> None:
    options = arguments(__doc__, photos=100, width=2400)
    with TemporaryDirectory() as name:
        folder, original = Path(name), Path(name, "original.jpg")
        os.environ["NEWSCAP_HISTORY"] = str(folder / "history")
        Image.effect_noise((options.width, options.width * 2 // 3), 20).convert("RGB").save(original, quality=90)
        original.write_bytes(exiftool.with_tags(original.read_bytes(), TAGS))
        kept_open = seconds_for_copies(original, folder / "open", options.photos)
        with mock.patch.object(exiftool, "exiftool", started_anew):
            anew = seconds_for_copies(original, folder / "anew", options.photos)
        megabytes = original.stat().st_size / 2**20
    finish(photos=options.photos, photo_mb=megabytes, anew_cpu_s=anew, open_cpu_s=kept_open, speedup=anew / kept_open)


if __name__ == "__main__":
    main()
