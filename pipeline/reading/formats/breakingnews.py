"""BreakingNews (Ramisa et al., 2018): a gzipped XML file and a folder of photos for each day."""

import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from lxml import etree

from ...core.errors import NewscapError, first_line
from ..corpus.source import SourceArticle, SourcePhoto, one_line
from .photo_text import plain_line, published

DAY_FILE = "articles_stripped.xml.gz"
# It is published as two trees of the same days, whose names end so.
_ARTICLES, _IMAGES = "_ArticlesStripped", "_OriginalImages"
_YEAR = 2014  # of all its articles; the folders give only the month and the day


def _in_other_tree(folder: Path, this: str, other: str) -> Path:
    """A tree may be a link, with the other one beside the link or beside its target."""
    twins = [
        Path(*(re.sub(f"{this}$", other, part) for part in path.parts))
        for path in (folder.absolute(), folder.resolve())
    ]
    return next((twin for twin in twins if twin.is_dir() and not twin.samefile(folder)), folder)


def day_files(root: Path) -> list[Path]:
    """`root` is either tree, the folder that holds both, or one into which they were merged."""
    if root.resolve().name.endswith(_IMAGES) and not any(root.glob(f"data/*/*/{DAY_FILE}")):
        root = _in_other_tree(root, _IMAGES, _ARTICLES)
    tree = f"*{_ARTICLES}"  # an archive is often unpacked into a folder of its own name
    patterns = (f"{tree}/{tree}/data/*/*", f"{tree}/data/*/*", "data/*/*", "*/*", "*", ".")
    return sorted(path for pattern in patterns for path in root.glob(f"{pattern}/{DAY_FILE}"))


def _photo_folder(day: Path) -> Path:
    """Beside the day's articles, or else at the same place in the other tree."""
    return (day if (day / "image").is_dir() else _in_other_tree(day, _ARTICLES, _IMAGES)) / "image"


def _field(element: etree._Element, name: str) -> str:
    """The layout is known only at second hand, so a field may be an attribute or a child."""
    child = element.find(name)
    return element.get(name) or ("" if child is None else "".join(child.itertext())).strip()


def _photo(image: etree._Element, folder: Path) -> SourcePhoto:
    name = PurePosixPath(_field(image, "file").replace("\\", "/")).name
    return published(SourcePhoto(folder / name if name else None, caption=_field(image, "caption")))


def _article(element: etree._Element, path: Path, photo_folder: Path) -> SourceArticle:
    place, day = f"{path}, line {element.sourceline}", path.absolute().parent
    if not _field(element, "id"):
        raise NewscapError(f"{place}: the article has no `id`")
    images = list(element.iter("img"))
    photos = [_photo(image, photo_folder) for image in images]
    etree.strip_elements(element, "img", with_tail=False)  # or a caption inside a paragraph would stay in the body
    texts = (one_line("".join(paragraph.itertext())) for paragraph in element.iter("p"))
    dated = re.fullmatch(r"(\d\d?)/(\d\d?)", f"{day.parent.name}/{day.name}")
    return SourceArticle(
        id=f"{day.parent.name}-{day.name}-{_field(element, 'id')}",  # ids may start again each day
        place=place,
        headline=plain_line(_field(element, "headline") or _field(element, "title")),
        body="\n\n".join(filter(None, texts)),
        photos=photos,
        date=f"{_YEAR}-{dated[1]:0>2}-{dated[2]:0>2}" if dated else "",
    )


def read_breakingnews(source: Path) -> Iterator[SourceArticle]:
    for path in day_files(source) if source.is_dir() else [source]:
        photo_folder = _photo_folder(path.parent)
        try:
            with gzip.open(path) as file:
                for _, element in etree.iterparse(file, tag="article", resolve_entities=False):
                    yield _article(element, path, photo_folder)
                    element.clear()
        except (etree.XMLSyntaxError, gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise NewscapError(f"{path}: not gzipped, well-formed XML ({first_line(error)})") from None
