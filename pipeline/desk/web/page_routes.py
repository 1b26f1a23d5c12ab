"""What the page asks of the server. The browser holds the work, so the server keeps no upload."""

from dataclasses import asdict, replace
from typing import Any

from fastapi import APIRouter, Request, Response

from ...core.errors import NewscapError
from ...core.story import Facts, Story
from ...language.style import STYLES
from ...reading.metadata.file_facts import FACT_NAMES
from ...reading.metadata.sidecars import RAW_ENDINGS
from ..captioner import Caption, Captioner
from ..corrections import Corrections
from ..embedding.writing import Wording
from ..intake import PhotoWithKnownFacts
from .downloads import FILE_FIELDS, sheet_of, zip_of
from .forms import Form, read_form
from .guards import DOWNLOAD_PATH, MAX_DOWNLOAD_MB, MAX_UPLOAD_MB
from .leaks import leaks, refuse_leaks
from .uploads import described_roster, opened
from .workroom import FACT_FIELDS, STORY_FIELDS, Desk, facts_in, story_in

_CONTEXT = (*STORY_FIELDS, *FACT_FIELDS, "people", "instructions", "order_unknown", "roster", "model", "style")
_OF_FACTS = ("from_file", "cleared")  # the names of the facts that the editor left as the file gave them, or emptied
_WORDING = ("caption", "alt_text")

router = APIRouter()


def _desk(request: Request) -> Desk:
    return request.app.state.desk


def _context(desk: Desk, form: Form) -> tuple[Story, Facts]:
    """A headline alone is refused, as on the page it nearly always means that the article was forgotten."""
    story = story_in(form)
    if not story.body:
        raise NewscapError("the article is empty: give its text, and not only its headline")
    from_file, cleared = (frozenset(form.texts(name)) & set(FACT_NAMES) for name in _OF_FACTS)
    facts = replace(
        facts_in(form), from_metadata=from_file, cleared=cleared, is_order_known=not form.text("order_unknown")
    )
    return story, desk.roster_for(form).apply(facts)


@router.get("/page/setup")
async def setup(request: Request) -> dict[str, Any]:
    """What this server offers."""
    desk = _desk(request)
    return {
        "models": list(desk.captioners),
        "warnings": [warning for captioner in desk.captioners.values() for warning in captioner.warnings],
        "styles": list(dict.fromkeys([desk.style, *STYLES])),
        "credit": desk.credit,
        "roster": described_roster(desk.roster, "The server's roster") if desk.roster.entries else None,
        "saves": desk.corrections is not None,
        "raw_endings": RAW_ENDINGS,
        "max_mb": MAX_UPLOAD_MB,
        "archive_mb": MAX_DOWNLOAD_MB // 2,
    }


@router.post("/page/open")
async def open_file(request: Request) -> dict[str, Any]:
    """What a file holds."""
    async with read_form(request, ["file", "sidecar", "raw_sidecar", "raw_orders", "wanted"]) as form:
        return await _desk(request).file_work.run(request, lambda: opened(form))


def _other_warnings(result: Caption, captioner: Captioner) -> list[str]:
    """Without those that the page shows in another way: the model's own at its top, and claims as marks."""
    in_red = tuple(claim.reason for claim in result.claims if claim.verdict == "contradicted")
    dotted = tuple(f"{name.text} is in neither" for name in result.names)
    return [
        text
        for text in result.warnings
        if text not in captioner.warnings and not text.endswith(in_red) and not text.startswith(dotted)
    ]


def _findings(result: Caption, captioner: Captioner, story: Story, facts: Facts, alt_text: str) -> dict[str, Any]:
    return {
        "claims": list(map(asdict, result.claims)),
        "alt_claims": [],
        "warnings": _other_warnings(result, captioner),
        "instructions": result.instructions,
        "suggested_people": result.suggested_people,
        "leaks": leaks(story, facts, result.caption, alt_text),
    }


def _written(desk: Desk, form: Form) -> dict[str, Any]:
    story, facts = _context(desk, form)
    result = desk.caption(form, PhotoWithKnownFacts(form.file("photo")), story, facts)
    findings = _findings(result, desk.captioners[desk.label(form)], story, facts, result.alt_text)
    return {"caption": result.caption, "alt_text": result.alt_text, **findings}


@router.post("/page/caption")
async def caption(request: Request) -> dict[str, Any]:
    """From the facts as the editor left them."""
    desk = _desk(request)
    async with read_form(request, ["photo", *_CONTEXT], _OF_FACTS) as form:
        return await desk.model_work.run(request, lambda: _written(desk, form))


def _checked(desk: Desk, form: Form) -> dict[str, Any]:
    captioner, (story, facts), alt_text = desk.captioners[desk.label(form)], _context(desk, form), form.text("alt_text")
    findings = _findings(captioner.check(form.text("caption"), story, facts=facts), captioner, story, facts, alt_text)
    # An alt text need not say what a caption must, so only claims about its own words count.
    in_alt_text = captioner.check(alt_text, story, facts=facts).claims if alt_text else []
    return findings | {"alt_claims": [asdict(claim) for claim in in_alt_text if claim.end > claim.start]}


@router.post("/page/check")
async def check(request: Request) -> dict[str, Any]:
    """The claims of an edited caption, and of its alt text."""
    desk = _desk(request)
    async with read_form(request, [*_WORDING, *_CONTEXT], _OF_FACTS) as form:
        return await desk.check_work.run(request, lambda: _checked(desk, form))


def _corrections(desk: Desk) -> Corrections:
    if desk.corrections is None:
        raise NewscapError("this server has no approved captions: start it with --save and their folder")
    return desk.corrections


def _wording(form: Form) -> Wording:
    return Wording(
        form.text("caption"),
        form.text("alt_text"),
        is_reviewed=True,
        is_by_hand=form.has("by_hand"),
        is_alt_text_reviewed=True,
    )


def _save(desk: Desk, form: Form) -> None:
    (story, facts), wording = _context(desk, form), _wording(form)
    refuse_leaks(story, facts, wording.caption, wording.alt_text)
    earlier = story_in(form, "earlier_") if form.has("earlier_article") else None
    _corrections(desk).add(form.file("photo"), story, facts, wording, form.optional_file("sidecar"), earlier)


@router.post("/page/approve")
async def approve(request: Request) -> dict[str, Any]:
    """Keep the caption for training, in place of the one that was approved for the earlier story."""
    desk, fields = _desk(request), ["photo", "sidecar", "by_hand", "earlier_article", "earlier_headline"]
    async with read_form(request, [*fields, *_WORDING, *_CONTEXT], _OF_FACTS) as form:
        await desk.file_work.run(request, lambda: _save(desk, form))
    return {}


@router.post("/page/withdraw")
async def withdraw(request: Request) -> dict[str, Any]:
    """Take an approved caption out of the corpus again."""
    desk = _desk(request)
    async with read_form(request, ["photo", *STORY_FIELDS]) as form:
        await desk.file_work.run(request, lambda: _corrections(desk).withdraw(form.file("photo"), story_in(form)))
    return {}


@router.post(DOWNLOAD_PATH)
async def download_photos(request: Request) -> Response:
    """Each photo with its caption inside."""
    desk = _desk(request)
    async with read_form(request, ["roster", "keep_gps", *STORY_FIELDS], ["row", *FILE_FIELDS]) as form:
        return await desk.file_work.run(request, lambda: zip_of(form, desk.roster_for(form)))


@router.post("/page/captions.csv")
async def download_sheet(request: Request) -> Response:
    """A row for each photo."""
    desk = _desk(request)
    async with read_form(request, ["roster", *STORY_FIELDS], ["row"]) as form:
        return await desk.file_work.run(request, lambda: sheet_of(form, desk.roster_for(form)))
