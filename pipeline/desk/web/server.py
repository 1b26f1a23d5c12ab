"""The server: the page at /, and POST /api/caption."""

import signal
import socket
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.staticfiles import StaticFiles

from ...core.errors import NewscapError, StopBatch
from ...core.progress import say
from ...core.story import Facts
from ..intake import PhotoWithKnownFacts, read_facts, with_default_credit
from . import page_routes
from .forms import Form, read_form
from .guards import Guard, refusal
from .workroom import FACT_FIELDS, STORY_FIELDS, Desk, facts_in, story_in

_LOOPBACK = ["127.0.0.1", "localhost", "[::1]"]


def _answer(desk: Desk, form: Form, given: Facts) -> dict[str, Any]:
    story, photo = story_in(form), form.file("photo")
    facts = desk.roster_for(form).apply(read_facts(photo, given))
    result = desk.caption(form, PhotoWithKnownFacts(photo), story, with_default_credit(facts, photo, desk.credit))
    doubts = [] if story.body else ["The article is empty, so the caption was written from its headline alone."]
    return {**asdict(result), "warnings": [*result.warnings, *doubts]}


async def _caption(request: Request) -> dict[str, Any]:
    desk: Desk = request.app.state.desk
    fields = ["photo", *STORY_FIELDS, "model", "style", "language", "roster", *FACT_FIELDS]
    async with read_form(request, fields, ["people"]) as form:
        if not form.files("photo") or not form.has("article"):
            raise NewscapError("send a form with the file `photo`, and `article` as text or a file")
        label, facts = desk.label(form), facts_in(form)
        # A form sends its blank fields too, so only a blank note is taken to mean "none", as in Python.
        facts = replace(facts, cleared=frozenset({"note"} if form.has("note") and not facts.note else ()))
        return {"model": label, **await desk.model_work.run(request, lambda: _answer(desk, form, facts))}


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.detail, error.status_code)
    if isinstance(error, OSError):
        return refusal(f"the server could not write or read a file ({error.strerror})", 500)
    return refusal(str(error), 502 if isinstance(error, StopBatch) else 400)


def build_app(desk: Desk, host: str) -> FastAPI:
    """The route, the page's own routes and its files, behind the guards."""
    app = FastAPI(openapi_url=None, exception_handlers=dict.fromkeys([NewscapError, HTTPException, OSError], _explain))
    app.state.desk = desk
    app.post("/api/caption")(_caption)
    app.include_router(page_routes.router)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_middleware(Guard)
    if host in _LOOPBACK:  # so that another site cannot reach it through a name of its own
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=_LOOPBACK)
    return app


def run(desk: Desk, host: str, port: int) -> None:
    """Serve until Ctrl+C."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise NewscapError(f"cannot listen on {host}:{port} ({error.strerror}): choose another --port") from None
    with listener:
        host = f"[{host}]" if ":" in host else host
        server = uvicorn.Server(uvicorn.Config(build_app(desk, host), log_level="warning", timeout_graceful_shutdown=2))
        say(f"Serving on http://{host}:{listener.getsockname()[1]} (Ctrl+C stops it)")
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # being asked to stop is no failure
        server.run([listener])
