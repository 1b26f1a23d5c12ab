"""Responses and failures on disk, a file per address."""

import gzip
import json
import zlib
from dataclasses import dataclass
from pathlib import Path

from ...core.files import digest, new_file

VERSION = 2  # version 1 has no `robots_tags`


@dataclass(frozen=True)
class Response:
    url: str  # where the redirects ended, without crawl.prefix
    terms: str  # stands for the settings under which it was asked for
    body: bytes = b""
    charset: str | None = None
    failure: str | None = None
    robots_tags: str = ""  # the X-Robots-Tag headers, one on each line


class ResponseCache:
    """Each file is gzip: a line of JSON, then the body."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _path(self, address: str) -> Path:
        name = digest(address)
        return self._folder / name[:2] / f"{name[2:32]}.gz"

    def get(self, address: str) -> Response | None:
        try:
            header, _, body = gzip.decompress(self._path(address).read_bytes()).partition(b"\n")
            fields = json.loads(header)
        except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError):
            return None  # a damaged entry is fetched again
        return Response(body=body, **fields) if fields.pop("version") <= VERSION else None

    def put(self, address: str, response: Response) -> None:
        header = {"version": VERSION, **{name: value for name, value in vars(response).items() if name != "body"}}
        with new_file(self._path(address)) as draft:
            draft.write_bytes(gzip.compress(json.dumps(header).encode() + b"\n" + response.body, compresslevel=3))
