import base64
import io
import struct
import subprocess
import sys
from contextlib import suppress
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from pipeline.reading.photos import scaling as photos
from pipeline.reading.photos.folders import list_photos
from pipeline.reading.photos.scaling import UnusablePhotoError, store_photo
from tests.corpora import noise
from tests.photo_files import needs_exiftool, raw_file, tagged
from tests.projects import ROOT

RED, GREY, WHITE = (200, 30, 30), (128, 128, 128), (255, 255, 255)


def stored(path, side=256):
    return Image.open(io.BytesIO(store_photo(path, side).jpeg))


def flat(mode, colour):
    return Image.new(mode, (20, 10), colour)


@pytest.mark.parametrize(
    ("name", "picture", "options", "colour"),
    [
        *((f"a.{ending}", flat("RGB", RED), {}, RED) for ending in ("jpg", "png", "webp", "tiff", "gif", "bmp")),
        ("png-inside.jpg", flat("RGB", RED), {"format": "PNG"}, RED),
        ("grey.jpg", flat("L", 128), {}, GREY),
        ("bilevel.tiff", flat("1", 1), {}, WHITE),
        ("cmyk.jpg", flat("RGB", RED).convert("CMYK"), {}, RED),
        ("cmyk.tiff", flat("RGB", RED).convert("CMYK"), {}, RED),
        ("deep.png", Image.fromarray(np.full((10, 20), 32896, np.uint16)), {}, GREY),
        ("deep.tiff", Image.fromarray(np.full((10, 20), 32896, ">u2")), {}, GREY),
        ("float.tiff", flat("F", 0.5), {}, GREY),
        ("clear.png", flat("RGBA", (0, 0, 0, 0)), {}, WHITE),
        ("half-clear.png", flat("LA", (0, 127)), {}, GREY),
        ("clear.gif", flat("P", 0), {"transparency": 0}, WHITE),
        ("moving.gif", flat("RGB", RED), {"save_all": True, "append_images": [flat("RGB", GREY)]}, RED),
    ],
)
def test_every_kind_of_photo_keeps_its_colour(tmp_path, name, picture, options, colour):
    picture.save(tmp_path / name, **options)
    result = stored(tmp_path / name)
    assert (result.mode, result.size) == ("RGB", (20, 10))
    assert result.getpixel((5, 5)) == pytest.approx(colour, abs=4)


@pytest.mark.parametrize("ending", ["jpg", "png", "webp", "tiff"])
def test_exif_rotation_is_applied_once(tmp_path, ending):
    picture = Image.new("RGB", (64, 32), "white")
    picture.paste("black", (0, 0, 32, 32))
    exif = Image.Exif()
    exif[0x0112] = 6  # shown turned clockwise, which brings the left half to the top
    picture.save(tmp_path / f"a.{ending}", exif=exif)
    result = stored(tmp_path / f"a.{ending}")
    assert result.size == (32, 64) and not result.getexif()
    assert result.getpixel((16, 8))[0] < 20 and result.getpixel((16, 56))[0] > 235


def test_the_shorter_side_is_scaled_down(tmp_path):
    noise(1, (300, 200)).save(tmp_path / "a.png")
    assert stored(tmp_path / "a.png", 100).size == (150, 100)


def test_the_same_pixels_in_another_file_are_the_same_photo(tmp_path):
    for seed, name in [(1, "a.png"), (1, "b.tiff"), (2, "c.png")]:
        noise(seed).save(tmp_path / name)
    a, b, c = (store_photo(path, 256).digest for path in sorted(tmp_path.iterdir()))
    assert a == b != c


def test_unusable_photos_give_their_reason(tmp_path, monkeypatch):
    monkeypatch.setattr(photos, "MAX_PIXELS", 10_000)
    noise(1, (90, 90)).save(tmp_path / "whole.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "whole.jpg").read_bytes()[:1500])
    (tmp_path / "page.jpg").write_text("<html>Not found</html>")
    (tmp_path / "empty.jpg").touch()
    noise(1, (200, 200)).save(tmp_path / "huge.png")
    noise(1, (200, 1)).save(tmp_path / "rule.png")
    reasons = {"cut.jpg": "corrupt", "page.jpg": "corrupt", "empty.jpg": "corrupt", "none.jpg": "missing"}
    for name, reason in {**reasons, "huge.png": "million pixels", "rule.png": "as long", ".": "missing"}.items():
        with pytest.raises(UnusablePhotoError, match=reason):
            store_photo(tmp_path / name, 256)


# Black on the left and white on the right, 64 by 32, to be shown turned clockwise.
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAchtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAADRpbG9jAAAA"
    "AERAAAIAAQAAAAAB7AABAAAAAAAAAH0AAgAAAAACaQABAAAAAAAAACQAAAA4aWluZgAAAAAAAgAAABVpbmZlAgAAAAABAABodmMxAAAAABVpbmZl"
    "AgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAABB2lwcnAAAADmaXBjbwAAAHZodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH/"
    "/wNwAAADAJAAAAMAAAMAHroCQGEAAQAqQgEBA3AAAAMAkAAAAwAAAwAeoCCBBZbq5Ka5uAhoMCAAAAMDIAAAAwAhYgABAAZEAcFzwIkAAAATY29s"
    "cm5jbHgAAQANAAaAAAAAFGlzcGUAAAAAAAAAQAAAAEAAAAAoY2xhcAAAAEAAAAABAAAAIAAAAAEAAAAAAAAAAv///+AAAAACAAAAEHBpeGkAAAAA"
    "AwgICAAAAAlpcm90AwAAABlpcG1hAAAAAAAAAAEAAQaBAgMFhIYAAAAaaXJlZgAAAAAAAAAOY2RzYwACAAEAAQAAAKltZGF0AAAAeSgBrxOA+FDQ"
    "p///dch8BOP+PhNSKMJXXF2z5Ev0csoOtuaFuRnviS4EccEUJBEcwn67S4AFtdFL4N64JuBBsUI3NdWd10ccZFD+06NaCoD2jaAU+eWVUc2qJtKj"
    "noc6Gkbr3wQCQQAeNKbCikbgidMpDT2bVvlxvMgAAAAGRXhpZgAATU0AKgAAAAgAAQESAAMAAAABAAYAAAAAAAA="
)


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def exif_with(*fields):
    """Each field is a tag, a type, a count and four bytes."""
    entries = b"".join(struct.pack("<HHI4s", *field) for field in fields)
    return b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(fields)) + entries + bytes(4)


def turned_photos():
    picture, turn = Image.new("RGB", (64, 32), "white"), (0x0112, 3, 1, b"\6")
    picture.paste("black", (0, 0, 32, 32))
    history = PngImagePlugin.PngInfo()
    history.add_itxt("XML:com.adobe.xmp", "x" * 3_000_000, zip=True)
    return {
        "heic": HEIC,
        "resolution as text": saved(picture, "JPEG", exif=exif_with(turn, (0x011A, 2, 3, b"72"))),
        "orientation as text": saved(picture, "JPEG", exif=exif_with((0x0112, 2, 2, b"6"))),
        "long XMP": saved(picture, "PNG", exif=exif_with(turn), pnginfo=history),
        "no end marker": saved(picture, "JPEG", exif=exif_with(turn))[:-2],
        "no last chunk": saved(picture, "PNG", exif=exif_with(turn))[:-12],
    }


@pytest.mark.parametrize("name", turned_photos())
def test_ordinary_oddities_cost_no_photo(name):
    result = stored(io.BytesIO(turned_photos()[name]))
    assert result.size == (32, 64) and result.getpixel((16, 8))[0] < 20 and result.getpixel((16, 56))[0] > 235


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_blocks": 1}], ids=str)
def test_a_cut_jpeg_is_read_only_if_no_more_than_its_last_corner_is_lost(options):
    whole, read = saved(noise(1, (112, 96)), "JPEG", quality=20, **options), []
    for lost in range(1, len(whole)):
        with suppress(UnusablePhotoError):
            store_photo(io.BytesIO(whole[:-lost]), 32)
            read.append(lost)
    assert read[:10] == list(range(1, 11)) and max(read) < 0.08 * len(whole)


@pytest.mark.parametrize(
    "content", [HEIC[:-20], saved(noise(1), "PNG")[:-200], saved(noise(1), "WEBP")[:-200]], ids=len
)
def test_other_photos_that_lost_pixels_are_refused(content):
    with pytest.raises(UnusablePhotoError, match="corrupt"):
        store_photo(io.BytesIO(content), 256)


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
RED_FOR_BLUE = SRGB.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")


def press_profile():
    """Of a press on which any one ink prints mid-grey."""
    ramp, identity = bytes(range(256)), struct.pack(">9i", *(65536 * np.eye(3, dtype=int).ravel()))
    lab = b"".join(bytes([(255, 137, 137, 137, 0)[sum(inks)], 128, 128]) for inks in product((0, 1), repeat=4))
    table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + identity + 4 * ramp + lab + 3 * ramp
    header = struct.pack(">I4xI12s12x4s", 144 + len(table), 0x02100000, b"prtrCMYKLab ", b"acsp").ljust(128, b"\0")
    return header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


@pytest.mark.parametrize(
    ("picture", "kind", "profile", "colour"),
    [
        *((flat("RGB", RED), kind, RED_FOR_BLUE, RED[::-1]) for kind in ("JPEG", "PNG", "WEBP", "TIFF")),
        (flat("RGBA", (*RED, 255)), "PNG", RED_FOR_BLUE, RED[::-1]),
        (flat("CMYK", (255, 0, 0, 0)), "JPEG", press_profile(), GREY),
        (flat("RGB", RED), "JPEG", press_profile(), RED),
        (flat("RGB", RED), "JPEG", b"damaged", RED),
    ],
    ids=range(8),
)
def test_a_colour_profile_is_applied_if_it_fits(picture, kind, profile, colour):
    result = stored(io.BytesIO(saved(picture, kind, icc_profile=profile)))
    assert result.getpixel((5, 5)) == pytest.approx(colour, abs=5)


def test_an_srgb_profile_changes_no_pixel():
    assert store_photo(io.BytesIO(saved(noise(1), "PNG", icc_profile=SRGB)), 256) == store_photo(noise(1), 256)


def test_scaling_in_bands_gives_the_pixels_of_scaling_whole(monkeypatch):
    monkeypatch.setattr(photos, "_BAND_PIXELS", 2000)
    picture = noise(1, (300, 200))
    assert store_photo(picture, 100) == store_photo(picture.resize((150, 100), Image.Resampling.LANCZOS), 100)


def test_importing_the_readers_changes_no_setting_of_the_process():
    check = """
import csv, warnings, bs4, numpy, pyarrow, requests, ruamel.yaml, trafilatura
from PIL import Image, ImageFile, PngImagePlugin
state = lambda: (
    list(warnings.filters), csv.field_size_limit(), Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES,
    PngImagePlugin.MAX_TEXT_CHUNK, "HEIF" in Image.OPEN,
)
before = state()
import pipeline.reading.corpus.fetch_missing, pipeline.reading.extraction.article
assert state() == before
"""
    subprocess.run([sys.executable, "-c", check], check=True, cwd=ROOT)


def test_a_profile_of_over_a_megabyte_is_applied():
    content = saved(flat("RGB", RED), "PNG", icc_profile=RED_FOR_BLUE + bytes(2_000_000))
    assert stored(io.BytesIO(content)).getpixel((5, 5)) == pytest.approx(RED[::-1], abs=5)


@needs_exiftool
def test_a_raw_is_seen_through_its_largest_preview_and_turned(tmp_path):
    picture = Image.new("RGB", (64, 32), "white")
    picture.paste("black", (0, 0, 32, 32))
    raw = raw_file(tmp_path / "a.NEF", picture, orientation=6)
    for result in (stored(raw), stored(io.BytesIO(raw.read_bytes()))):
        assert result.size == (32, 64) and result.getpixel((16, 8))[0] < 20 and result.getpixel((16, 56))[0] > 235
    (tmp_path / "b.CR3").write_bytes(b"\0\0\0\x18ftypcrx " + bytes(12))
    with pytest.raises(UnusablePhotoError, match="RAW file that is damaged or holds no preview"):
        store_photo(tmp_path / "b.CR3", 256)


def test_a_raw_without_exiftool_is_not_called_corrupt(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UnusablePhotoError, match="cannot be read without ExifTool"):
        store_photo(raw_file(tmp_path / "a.dng"), 256)


@needs_exiftool
def test_a_folder_gives_each_shot_once_and_says_what_else_it_held(tmp_path):
    for name in ("10.CR3", "10.JPG", "10.xmp", "2.dng", "clip.MOV", "story.txt", ".DS_Store", "._2.jpg", "Thumbs.db"):
        (tmp_path / name).touch()
    (tmp_path / "later").mkdir()
    tagged(tmp_path / "3.jpg", "-DateTimeOriginal=2024:01:01 10:00:00")
    tagged(tmp_path / "other.jpg", "-DateTimeOriginal=2024:01:01 11:00:00").rename(tmp_path / "3.NEF")
    listing = list_photos(tmp_path)
    assert [photo.name for photo in listing.photos] == ["2.dng", "3.NEF", "3.jpg", "10.JPG"]
    assert listing.raws == {tmp_path / "10.JPG": tmp_path / "10.CR3"}
    passed_over = {path.name: what for path, what in listing.passed_over}
    assert passed_over == {"clip.MOV": "a video", "later": "a folder", "story.txt": "not a photo"}
