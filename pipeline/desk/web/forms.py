"""A request's form, with no field ignored in silence."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from difflib import get_close_matches

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request

from ...core.errors import NewscapError
from ...reading.extraction.page import MAX_BYTES

MAX_PARTS = 2000  # the page downloads up to 500 photos at once, each with two sidecars
MAX_SHORT_TEXT = 10_000  # characters of a field that is not the article


class Form:
    """Files stay on disk until a job reads them, so a request that waits holds little memory."""

    def __init__(self, data: FormData) -> None:
        self._data = data

    def has(self, name: str) -> bool:
        return name in self._data

    def texts(self, name: str, longest: int = MAX_SHORT_TEXT) -> list[str]:
        """Each value of a short field."""
        values = self._data.getlist(name)
        texts = [value.strip() for value in values if isinstance(value, str) and len(value) <= longest]
        if len(texts) < len(values):
            raise NewscapError(f"send `{name}` as text, of up to {longest:,} characters")
        return texts

    def text(self, name: str) -> str:
        """Empty if the field is absent."""
        return "".join(self.texts(name))

    def files(self, name: str) -> list[UploadFile]:
        """Text is never taken for a file, as it would be read as a path on this machine."""
        return [value for value in self._data.getlist(name) if isinstance(value, UploadFile)]

    def file(self, name: str) -> bytes:
        """The content of a file that must be there."""
        if not (files := self.files(name)):
            raise NewscapError(f"send a form with the file `{name}`")
        return files[0].file.read()

    def optional_file(self, name: str) -> bytes | None:
        return self.file(name) if self.has(name) else None

    def text_or_file(self, name: str) -> str | bytes:
        value = self._data.get(name, "")
        return value if isinstance(value, str) else value.file.read()


@asynccontextmanager
async def read_form(request: Request, once: Collection[str], repeated: Collection[str] = ()) -> AsyncIterator[Form]:
    """`once` and `repeated` name the fields that it may have. Its files are deleted after the block."""
    async with request.form(max_files=MAX_PARTS, max_fields=MAX_PARTS, max_part_size=MAX_BYTES) as data:
        known = [*once, *repeated]
        for name in data:
            if name not in known:
                close = get_close_matches(name.lower()[:40], known, n=1)
                advice = f"did you mean `{close[0]}`?" if close else f"the fields are {', '.join(known)}"
                raise NewscapError(f"there is no field `{name[:40]}`; {advice}")
            if name in once and len(data.getlist(name)) > 1:
                raise NewscapError(f"`{name}` is given more than once; send one in each request")
        yield Form(data)
