"""BreakingNews (Ramisa et al., 2018): a gzipped XML file and a folder of photos for each day."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from lxml import etree

from pipeline.core.errors import NewscapError, first_line
from pipeline.corpus.formats.reading import plain_line, published
from pipeline.corpus.source import SourceArticle, SourcePhoto, one_line

DAY_FILE = "articles_stripped.xml.gz"


def day_files(root: Path) -> list[Path]:
    return sorted(path for pattern in ("data/*/*", "*/*", "*", ".") for path in root.glob(f"{pattern}/{DAY_FILE}"))


def _field(element: etree._Element, name: str) -> str:
    """The layout is known only at second hand, so a field may be an attribute or a child."""
    child = element.find(name)
    return element.get(name) or ("" if child is None else "".join(child.itertext())).strip()


def _photo(image: etree._Element, day: Path) -> SourcePhoto:
    name = PurePosixPath(_field(image, "file").replace("\\", "/")).name
    return published(SourcePhoto(day / "image" / name if name else None, caption=_field(image, "caption")))


def _article(element: etree._Element, path: Path) -> SourceArticle:
    place, day = f"{path}, line {element.sourceline}", path.absolute().parent
    if not _field(element, "id"):
        raise NewscapError(f"{place}: the article has no `id`")
    images = list(element.iter("img"))
    photos = [_photo(image, path.parent) for image in images]
    etree.strip_elements(element, "img", with_tail=False)  # or a caption inside a paragraph would stay in the body
    texts = (one_line("".join(paragraph.itertext())) for paragraph in element.iter("p"))
    return SourceArticle(
        id=f"{day.parent.name}-{day.name}-{_field(element, 'id')}",  # ids may start again each day
        place=place,
        headline=plain_line(_field(element, "headline") or _field(element, "title")),
        body="\n\n".join(filter(None, texts)),
        photos=photos,
    )


def read_breakingnews(source: Path) -> Iterator[SourceArticle]:
    for path in day_files(source) if source.is_dir() else [source]:
        try:
            with gzip.open(path) as file:
                for _, element in etree.iterparse(file, tag="article", resolve_entities=False):
                    yield _article(element, path)
                    element.clear()
        except (etree.XMLSyntaxError, gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise NewscapError(f"{path}: not gzipped, well-formed XML ({first_line(error)})") from None
