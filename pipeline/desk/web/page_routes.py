"""What the page asks of the server. The browser holds the work, so the server keeps no upload."""

import base64
import io
from dataclasses import asdict, replace
from typing import Any

from fastapi import APIRouter, Request, Response

from ...core.errors import NewscapError
from ...core.story import Facts, Story
from ...language.style import STYLES
from ...reading.metadata.exiftool import is_installed, tags_of
from ...reading.metadata.faces import ORDER_WARNINGS
from ...reading.metadata.file_facts import FACT_NAMES, metadata_from
from ...reading.metadata.file_people import with_people_apart
from ...reading.photos.photo_files import open_photo
from ..intake import PhotoWithKnownFacts, read_facts, read_photo, read_story
from .downloads import photo_ending, sheet_of, zip_of
from .forms import Form, read_form
from .guards import DOWNLOAD_PATH, MAX_UPLOAD_MB
from .workroom import FACT_FIELDS, STORY_FIELDS, Desk, facts_in, story_in

PREVIEW_SIDE = 560

_CONTEXT = (*STORY_FIELDS, "published", *FACT_FIELDS, "people", "model", "style")
_FROM_FILE = ("from_file", "file_warning")  # the facts that the editor left as the file gave them, and its warnings
_WORDING = ("caption", "alt_text")

router = APIRouter()


def _desk(request: Request) -> Desk:
    return request.app.state.desk


def _context(form: Form) -> tuple[Story, Facts]:
    """A headline alone is refused, as on the page it nearly always means that the article was forgotten."""
    story, facts = story_in(form), facts_in(form)
    if not story.body:
        raise NewscapError("the article is empty: give its text, and not only its headline")
    from_metadata = frozenset(form.texts("from_file")) & set(FACT_NAMES)
    return (
        replace(story, date=form.text("published") or story.date),
        replace(
            facts,
            from_metadata=from_metadata,
            is_order_known=set(ORDER_WARNINGS).isdisjoint(form.texts("file_warning")),
            warnings=(*facts.warnings, *form.texts("file_warning")),
        ),
    )


@router.get("/page/setup")
async def setup(request: Request) -> dict[str, Any]:
    """What this server offers."""
    desk = _desk(request)
    return {
        "models": list(desk.captioners),
        "styles": list(dict.fromkeys([desk.style, *STYLES])),
        "saves": desk.corrections is not None,
        "max_mb": MAX_UPLOAD_MB,
    }


def _opened(form: Form) -> dict[str, Any]:
    content = form.file("file")
    try:
        open_photo(io.BytesIO(content))
    except OSError:
        if not form.text("is_photo"):
            return {"story": asdict(read_story(content))}
    preview = base64.b64encode(read_photo(content, PREVIEW_SIDE, fast_jpeg=True)).decode()
    if form.has("sidecar"):
        facts = with_people_apart(metadata_from(tags_of(content), tags_of(form.file("sidecar"))).facts)
    else:
        facts = read_facts(content, Facts())
    return {
        "preview": f"data:image/jpeg;base64,{preview}",
        "facts": {name: getattr(facts, name) for name in FACT_FIELDS} | {"people": "; ".join(facts.people)},
        "warnings": [warning for warning in facts.warnings if warning not in ORDER_WARNINGS],
        "order_warnings": [warning for warning in facts.warnings if warning in ORDER_WARNINGS],
    }


@router.post("/page/open")
async def open_file(request: Request) -> dict[str, Any]:
    """A dropped file's story; or if it is a photo, its facts and a preview that any browser can show."""
    async with read_form(request, ["file", "sidecar", "is_photo"]) as form:
        return await _desk(request).file_work.run(request, lambda: _opened(form))


@router.post("/page/caption")
async def caption(request: Request) -> dict[str, Any]:
    """From the facts as the editor left them."""
    desk = _desk(request)
    async with read_form(request, ["photo", *_CONTEXT], _FROM_FILE) as form:
        result = await desk.model_work.run(
            request, lambda: desk.caption(form, PhotoWithKnownFacts(form.file("photo")), *_context(form))
        )
    return asdict(result)


def _checked(desk: Desk, form: Form) -> dict[str, Any]:
    captioner, (story, facts) = desk.captioners[desk.label(form)], _context(form)
    result = captioner.check(form.text("caption"), story, facts=facts)
    in_alt_text = captioner.check(form.text("alt_text"), story, facts=facts).names if form.text("alt_text") else []
    unsupported = [
        f"The alt text has “{name.text}”, which is in neither the story nor the facts."
        for name in in_alt_text
        if name.source is None
    ]
    return {"names": list(map(asdict, result.names)), "warnings": [*captioner.warnings, *result.warnings, *unsupported]}


@router.post("/page/check")
async def check(request: Request) -> dict[str, Any]:
    """The names of an edited caption, and of its alt text."""
    desk = _desk(request)
    async with read_form(request, [*_WORDING, *_CONTEXT], _FROM_FILE) as form:
        return await desk.model_work.run(request, lambda: _checked(desk, form))


def _save(desk: Desk, form: Form) -> None:
    if desk.corrections is None:
        raise NewscapError("this server keeps no captions: start it with --save and a folder")
    photo = form.file("photo")
    if is_installed() and metadata_from(tags_of(photo)).forbids_training:
        raise NewscapError("the photo's Data Mining field forbids training on it, so it is not kept")
    desk.corrections.add(photo, photo_ending(photo), *_context(form), form.text("caption"), form.text("alt_text"))


@router.post("/page/approve")
async def approve(request: Request) -> dict[str, Any]:
    """Keep the caption for training."""
    desk = _desk(request)
    async with read_form(request, ["photo", *_WORDING, *_CONTEXT], _FROM_FILE) as form:
        await desk.file_work.run(request, lambda: _save(desk, form))
    return {}


@router.post(DOWNLOAD_PATH)
async def download_photos(request: Request) -> Response:
    """Each photo with its caption inside."""
    async with read_form(request, [], ["photo", "row"]) as form:
        return await _desk(request).file_work.run(request, lambda: zip_of(form))


@router.post("/page/captions.csv")
async def download_sheet(request: Request) -> Response:
    """A row for each photo."""
    async with read_form(request, [], ["row"]) as form:
        return await _desk(request).file_work.run(request, lambda: sheet_of(form))
