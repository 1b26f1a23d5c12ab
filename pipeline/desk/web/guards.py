"""What keeps the server small and its own: limits on requests, and work that takes turns."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...core.progress import say

MAX_UPLOAD_MB = 250  # a medium-format camera's RAW has about 200
MAX_DOWNLOAD_MB = 2000  # the photos of one archive, which pass through files on disk
MAX_REQUESTS = 32
SILENT_SECONDS = 60
DOWNLOAD_PATH = "/page/photos.zip"

_OWN_HOST_ONLY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"

T = TypeVar("T")


def refusal(message: str, status: int) -> JSONResponse:
    """Every error has this form."""
    return JSONResponse({"error": message}, status, {"Retry-After": "10"} if status == 503 else None)


class Worker:
    """One job at a time, so that only one photo is decoded. It keeps to one thread, whose memory is used again."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._turn = asyncio.Lock()

    async def run(self, request: Request, job: Callable[[], T]) -> T:
        """A job whose client left while it waited is not done."""
        async with self._turn:
            if await request.is_disconnected():
                raise ClientDisconnect
            return await asyncio.get_running_loop().run_in_executor(self._thread, job)


def _impatient(receive: Receive) -> Receive:
    """An upload that stalls would hold its place for ever."""
    is_complete = False

    async def receive_in_time() -> Message:
        nonlocal is_complete
        try:
            async with asyncio.timeout(None if is_complete else SILENT_SECONDS):
                message = await receive()
        except TimeoutError:
            raise ClientDisconnect from None
        is_complete = not message.get("more_body")
        return message

    return receive_in_time


class Guard:
    """Refuses a request by its headers, before any of its body is read."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._requests = 0

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        limit = MAX_DOWNLOAD_MB if scope["path"] == DOWNLOAD_PATH else MAX_UPLOAD_MB
        if "transfer-encoding" in headers:
            return refusal("send the request whole, with a Content-Length", 411)
        if int(headers.get("content-length", 0)) > limit * 2**20:
            return refusal(f"the request is over {limit} MB: send a smaller photo or article", 413)
        # Any site that an editor visits could otherwise post captions into the saved corpus.
        if scope["path"].startswith("/page/") and headers.get("sec-fetch-site", "").endswith("-site"):
            return refusal("only newscap's own page may ask for this", 403)
        if scope["method"] == "POST" and self._requests >= MAX_REQUESTS:
            return refusal(f"the server is busy with {MAX_REQUESTS} requests: try again in a moment", 503)
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(
                    {"Content-Security-Policy": _OWN_HOST_ONLY, "Cache-Control": "no-cache"}
                )
            await send(message)

        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if refused := self._refusal(scope):
            return await refused(scope, receive, send)
        self._requests += 1
        try:
            await self._app(scope, _impatient(receive), send_with_policy)
        except ClientDisconnect:
            say("Dropped a request, as its client left or fell silent.")
            await refusal("the upload stopped before its end", 408)(scope, receive, send)
        finally:
            self._requests -= 1
