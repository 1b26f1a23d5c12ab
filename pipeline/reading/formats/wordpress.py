"""The `wordpress` format: the XML that Tools > Export writes (WXR), with the site's uploads folder beside it."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from ...core.errors import NewscapError
from ...core.files import digest
from ...core.story import Facts
from ...language.notes import heed
from ..corpus.source import SourceArticle, SourcePhoto, local_file, tidy
from ..extraction.fragments import caption_to_text
from .lines import say_once
from .photo_text import described, plain_line, published
from .purpose import FOR_CORPUS, Purpose
from .wordpress_content import Shown, post_text, shown_photos
from .wordpress_items import Item, is_export, read_items

_UPLOAD = re.compile(r"/(?:uploads|files)/(.+)|/(\d{4}/\d\d/[^/]+)")
_SIZE = re.compile(r"(?:-\d+x\d+|-scaled)(?=\.\w+\Z)")
_PHOTO_ENDING = re.compile(r"\.(jpe?g|png|gif|webp|avif|heic|tiff?|bmp)\Z", re.IGNORECASE)


class _Attachment(NamedTuple):
    id: str
    menu_order: int
    photo: Shown


def _upload_name(url: str) -> str:
    """The file's path below the uploads folder."""
    found = _UPLOAD.search(unquote(url.partition("?")[0].partition("#")[0]))
    name = (found[1] or found[2]) if found else ""
    return "" if ".." in re.split(r"[/\\]", name) else name.lstrip("/\\")


def _library_caption(markup: str) -> str:
    """WordPress fills it with the file's description at the upload, and nobody need have read it since."""
    text = caption_to_text(markup)
    if heed(Facts(note=text)).forbids_a_name:
        return ""
    photo = described(SourcePhoto(caption=markup))
    return markup if photo == published(SourcePhoto(caption=markup)) else html.escape(photo.caption)


class _Library:
    """The site's media library, and its files on disk."""

    def __init__(self, exports: list[Path], folder: Path) -> None:
        self._by_id: dict[str, _Attachment] = {}
        self._by_post: defaultdict[str, list[_Attachment]] = defaultdict(list)
        for _, fields, _ in (item for path in exports for item in read_items(path)):
            if fields["post_type"] == "attachment" and fields["post_id"] not in self._by_id:
                order = int(fields["menu_order"]) if fields["menu_order"].isdecimal() else 0
                photo = Shown(fields["attachment_url"] or fields["guid"], _library_caption(fields["excerpt"]))
                self._by_id[fields["post_id"]] = attachment = _Attachment(fields["post_id"], order, photo)
                if _PHOTO_ENDING.search(_upload_name(photo.url) or photo.url):
                    self._by_post[fields["post_parent"]].append(attachment)
        self._originals = {_upload_name(each.photo.url) for each in self._by_id.values()}
        self._folder = folder
        roots = (folder / "uploads", folder / "wp-content" / "uploads", folder)
        self._roots = [root for root in roots if root.is_dir()]

    def photos(self, ids: list[str]) -> list[Shown]:
        """Those of the attachments that the export has."""
        if set(ids) - self._by_id.keys():
            say_once(
                f"The export in {self._folder} lacks some galleries' photos or featured images. "
                'They were deleted, or it holds only posts: export "All content".'
            )
        return [self._by_id[each].photo for each in ids if each in self._by_id]

    def gallery(self, post_id: str, attributes: Mapping[str, str]) -> list[Shown]:
        """The listed photos, or else all that were uploaded to the post."""
        if listed := attributes.get("ids") or attributes.get("include"):
            return self.photos(re.findall(r"\d+", listed))
        excluded = re.findall(r"\d+", attributes.get("exclude", ""))
        attached = self._by_post[attributes.get("id", post_id)]
        in_order = sorted(attached, key=lambda each: (each.menu_order, each.id.zfill(20)))
        return [each.photo for each in in_order if each.id not in excluded]

    def original(self, url: str) -> str:
        """The same for all sizes of a photo. The address decides, as a moved site's posts keep ids that are wrong."""
        name = _upload_name(url)
        return _SIZE.sub("", name) if name not in self._originals or "-scaled." in name else name

    def file(self, url: str) -> Path | None:
        """The photo as it was uploaded, or else the size that the post shows."""
        if not (original := self.original(url)):
            return None
        names = (original, re.sub(r"(?=\.\w+\Z)", "-scaled", original), _upload_name(url))
        files = [local_file(root, name) for name in names for root in self._roots]
        return next((file for file in files if file and file.is_file()), None)


def _address(link: str, url: str) -> str:
    try:
        address = urljoin(link, url)
        return address if urlsplit(address).scheme in ("http", "https") else ""
    except ValueError:
        return ""


def _photos(post: Item, library: _Library) -> list[SourcePhoto]:
    """The featured image comes first. A photo that is shown twice keeps the caption that the post's text gives it."""
    featured = library.photos(re.findall(r"^[1-9]\d*", post.meta.get("_thumbnail_id", "")))
    in_text = list(shown_photos(post.fields["content"], partial(library.gallery, post.fields["post_id"])))
    captions: dict[str, str] = {}
    urls: dict[str, str] = {}
    for shown in [*featured, *in_text]:
        urls.setdefault(library.original(shown.url) or shown.url, shown.url)
    for shown in [*in_text, *featured]:
        if caption_to_text(shown.caption):
            captions.setdefault(library.original(shown.url) or shown.url, shown.caption)
    return [
        published(SourcePhoto(library.file(url), _address(post.fields["link"], url), captions.get(name, "")))
        for name, url in urls.items()
    ]


def _why_left_out(fields: Mapping[str, str]) -> str | None:
    if fields["post_type"] != "post":
        return "not a post"
    if fields["status"] != "publish":
        return "not published"
    return "behind a password" if fields["post_password"] else None


def _article(post: Item, library: _Library) -> SourceArticle:
    fields = post.fields
    article_id = fields["post_id"] or post.place
    if reason := _why_left_out(fields):
        return SourceArticle(article_id, post.place, unusable=reason)  # with no address, so that it is never fetched
    if not (photos := _photos(post, library)):
        return SourceArticle(article_id, post.place, unusable="no photo in the post")
    day = "" if fields["post_date"].startswith("0000") else fields["post_date"][:10]
    body = tidy(post_text(fields["content"]))
    return SourceArticle(
        article_id, post.place, fields["link"], plain_line(fields["title"]), body, None, photos, date=day
    )


def read_wordpress(source: Path, purpose: Purpose = FOR_CORPUS) -> Iterator[SourceArticle]:
    """`source` is an export, or a folder with the several files into which a large one was split."""
    folder = source if source.is_dir() else source.parent
    exports = [source]
    if source.is_dir():
        names = (path for path in sorted(folder.iterdir()) if not path.name.startswith("."))
        exports = [path for path in names if path.suffix.lower() in (".xml", ".wxr") and is_export(path)]
    library = _Library(exports, folder)
    earlier: dict[str, tuple[str, str]] = {}  # each id's place, and a digest of its item
    for post in (item for path in exports for item in read_items(path) if item.fields["post_type"] != "attachment"):
        # WordPress lists menus twice, and a split export repeats them and other items in each file.
        content = digest(post.fields, post.meta) if post.fields["post_type"] == "post" else "not a post"
        article = _article(post, library)
        if article.id not in earlier:
            earlier[article.id] = (post.place, content)
            if purpose.needs_references or not article.unusable:
                yield article
        elif earlier[article.id][1] != content:
            raise NewscapError(
                f"{post.place}: post {article.id} is also at {earlier[article.id][0]}; keep one export in a folder"
            )
