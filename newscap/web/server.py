"""The server: the page at /, and POST /api/caption."""

import os
import signal
import socket
import sys
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict
from tempfile import TemporaryDirectory
from typing import Any

import gradio as gr
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.middleware.trustedhost import TrustedHostMiddleware

from newscap.web.page import MAX_UPLOAD_MB, STYLE, build_page
from pipeline.captioning.captioner import Captioner
from pipeline.core.errors import NewscapError
from pipeline.core.progress import say

_LOOPBACK = ["127.0.0.1", "localhost", "[::1]"]
_MAX_BYTES = MAX_UPLOAD_MB * 2**20
# Gradio's page names outside hosts for fonts and scripts that it can do without.
_OWN_HOST_ONLY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:"


def _refusal(message: str, status: int) -> Response:
    return JSONResponse({"error": message}, status)


async def _guard(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
    if "transfer-encoding" in request.headers:
        return _refusal("send the request whole, with a Content-Length", 411)
    if int(request.headers.get("content-length", 0)) > _MAX_BYTES:
        return _refusal(f"the request is over {MAX_UPLOAD_MB} MB: send a smaller photo or article", 413)
    response = await handle(request)
    response.headers["Content-Security-Policy"] = _OWN_HOST_ONLY
    return response


async def _fields(request: Request) -> dict[str, Any]:
    """A file's bytes, or a plain field's text."""
    async with request.form(max_files=3, max_fields=8, max_part_size=_MAX_BYTES) as form:
        return {key: value if isinstance(value, str) else await value.read() for key, value in form.items()}


def build_app(captioners: Mapping[str, Captioner], host: str) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.post("/api/caption")
    async def caption(request: Request) -> Response:
        try:
            fields = await _fields(request)
            # A photo as text would be read as a path on this machine.
            if not isinstance(fields.get("photo"), bytes) or "article" not in fields:
                raise NewscapError("send a form with the file `photo`, and `article` as text or a file")
            if not isinstance(headline := fields.get("headline", ""), str):
                raise NewscapError("send `headline` as text")
            if (label := fields.get("model", next(iter(captioners)))) not in captioners:
                raise NewscapError(f"`model` must be one of {', '.join(captioners)}")
            captioner, headline = captioners[label], headline.strip() or None
            result = await run_in_threadpool(captioner.caption, fields["photo"], fields["article"], headline=headline)
        except (NewscapError, HTTPException) as error:
            return _refusal(getattr(error, "detail", str(error)), 400)
        return JSONResponse({"model": label, **asdict(result)})

    gr.mount_gradio_app(
        app, build_page(captioners), "/", css=STYLE, footer_links=[], max_file_size=_MAX_BYTES, ssr_mode=False
    )
    app.middleware("http")(_guard)
    if host in _LOOPBACK:  # so that another site cannot reach it through a name of its own
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=_LOOPBACK)
    return app


def run(captioners: Mapping[str, Captioner], host: str, port: int) -> None:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise NewscapError(f"cannot listen on {host}:{port} ({error.strerror}): choose another --port") from None
    with listener, TemporaryDirectory(prefix="newscap-") as uploads:
        os.environ.update(GRADIO_ANALYTICS_ENABLED="False", GRADIO_TEMP_DIR=uploads)
        host = f"[{host}]" if ":" in host else host
        server = uvicorn.Server(
            uvicorn.Config(build_app(captioners, host), log_level="warning", timeout_graceful_shutdown=2)
        )
        say(f"Serving on http://{host}:{listener.getsockname()[1]} (Ctrl+C stops it)")
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # through the `with`, which deletes the uploads
        server.run([listener])
