import io

import numpy as np
import pytest
from PIL import Image

from pipeline.corpus import photos
from pipeline.corpus.photos import UnusablePhotoError, store_photo
from tests.corpora import noise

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
