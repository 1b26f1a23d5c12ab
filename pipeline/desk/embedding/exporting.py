"""A copy of a photo to send out, which says what the page showed and nothing that an editor took away.

Programs leave copies of a name or a place in many corners of a file: a maker's notes, a second picture after the first,
an editor's history. So the copy is stripped of all metadata, and only what is known to be fit is put back.
"""

import io
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...core.errors import NewscapError
from ...core.story import Facts
from ...language.notes import Discretion, heed, part_note
from ...reading.metadata import authorship
from ...reading.metadata.authorship import Author
from ...reading.metadata.exiftool import tags_of, with_tags
from ...reading.metadata.faces import FACE_READERS
from ...reading.metadata.file_facts import metadata_from
from ...reading.metadata.file_fields import DATA_MINING, holds_words, instructions, training_bans
from ...reading.metadata.tags import Tags, as_list, plain_line
from ...reading.metadata.twin_fields import (
    CAPTION,
    CREATOR,
    CREDIT_LINE,
    DATE,
    HEADLINE,
    INSTRUCTIONS,
    PLACE_PARTS,
    WRITER,
)
from ...reading.photos.raw import is_raw
from ...reading.photos.scaling import store_photo
from .caption_tags import MAX_ALT_TEXT, Wording, alt_text_values, caption_values
from .editing import (
    BOOKKEEPING,
    EMPTY_SIDECAR,
    IIM_ENCODING,
    NeedsSidecarError,
    check_editable,
    file_type,
    holds_iim,
    holds_xmp,
    iim_texts,
    in_iim_encoding,
    is_signed,
    with_standard_xmp_header,
)
from .orders import public_instructions
from .shown_facts import Values, says_a_fact, shown_text, texts_in, twin_values, with_shown_facts

__all__ = ["NeedsSidecarError", "for_corpus", "for_download", "sidecar_for_download"]

_CORPUS_SIDE = 2048  # pixels, which is more than any model is shown
_EVERYTHING = ("-XMP:all", "-IPTC:all", "-EXIF:all", "-IPTCDigest", "-CurrentIPTCDigest", "-FileType")
# The standard's fields, and the camera's settings.
_FIT = re.compile(
    r"(IPTC|XMP-(dc|photoshop|iptcCore|iptcExt|plus|xmpRights|cc|GPano)):.*"
    r"|XMP-xmp:(Rating|Label|CreateDate|CreatorTool)|XMP-(exif|tiff):(DateTimeOriginal|Orientation)"
    r"|IFD0:(Make|Model|Software|Orientation|Artist|Copyright|[XY]Resolution|ResolutionUnit|ModifyDate)"
    r"|ExifIFD:(Exposure\w+|FNumber|ISO|Flash|Focal\w+|Lens(Make|Model)|MeteringMode|WhiteBalance|ColorSpace|Gamma"
    r"|DateTimeOriginal|CreateDate|(Offset|SubSec)Time\w*)|InteropIFD:InteropIndex"
)
# Other wordings and remarks, which the page does not show; records of editing; and what is written anew.
_UNFIT = re.compile(
    r".*:(Description|Caption-Abstract|LocalCaption|RasterizedCaption|AltTextAccessibility|ExtDescrAccessibility"
    r"|CaptionWriter|Writer-Editor|(Special)?Instructions|DocumentNotes|(Document)?History|DocumentAncestors"
    r"|TextLayers|ContentLocation\w+|ObjectPreview\w+|CodedCharacterSet|\w+RecordVersion|LegacyIPTCDigest"
    r"|SidecarForExtension|EmbeddedXMPDigest)(-.*)?"
)
_GPS = re.compile(r"GPS:.*|XMP-exif:GPS.*")
_RIGHTS = re.compile(r".*:(Copyright\w*|Rights(-.*)?|UsageTerms(-.*)?|WebStatement|Owner|Licensor)")
_IN_FREE_WORDS = re.compile(r"(IPTC|XMP-(dc|photoshop|iptcCore|iptcExt|plus)):.*")
_ALWAYS_KEPT = (DATA_MINING, "XMP-iptcExt:DigitalSourceType", "IFD0:Orientation")
_TWINS = (CREATOR, CREDIT_LINE, DATE, HEADLINE, *PLACE_PARTS)
# A TIFF's first directory also describes its pixels, so ExifTool cannot delete it whole.
_TIFF_LAYOUT = re.compile(
    r"IFD0:(Image(Width|Height)|BitsPerSample|Compression|Photometric\w+|Strip\w+|Tile\w+|RowsPerStrip|SubfileType"
    r"|SamplesPerPixel|PlanarConfiguration|Predictor|ExtraSamples|SampleFormat|ColorMap|FillOrder|JPEG\w+|YCbCr\w+"
    r"|ReferenceBlackWhite|WhitePoint|PrimaryChromaticities|TransferFunction|Ink\w+|PageNumber|\w+SampleValue)"
)


def _without_gps(value: Any) -> Any:
    """A location's structure has coordinates of its own."""
    if isinstance(value, Mapping):
        return {key: _without_gps(inner) for key, inner in value.items() if not key.startswith("GPS")}
    return list(map(_without_gps, value)) if isinstance(value, list) else value


def _fit_values(photo: Tags, sidecar: Tags, keep_gps: bool) -> Values:
    """Of the photo with its sidecar laid over it, and with only that copy of a field which the page was given."""
    values: Values = {}
    for tags in (photo, sidecar):
        values |= tags.values
        for twin in _TWINS:
            if tags.text(twin.xmp) and tags.texts(twin.xmp) != tags.texts(twin.iim):
                values.pop(twin.xmp if twin.source(tags) == twin.iim else twin.iim, None)
    for ban in training_bans(photo, sidecar):  # one file's ban holds, whatever the other allows
        values[DATA_MINING] = ban
    fit = [name for name in values if (_FIT.fullmatch(name) or name in FACE_READERS) and not _UNFIT.fullmatch(name)]
    if keep_gps:
        return {name: values[name] for name in (*fit, *filter(_GPS.fullmatch, values))}
    return {name: _without_gps(values[name]) for name in fit}


def _secrets(removed: list[str], files: tuple[Tags, Tags], wording: Wording, facts: Facts) -> list[str]:
    """What was taken away, and stands nowhere in what goes out."""
    shown = [shown_text(facts, name) for name in ("people", "place", "credit", "instructions")]
    public = "\n".join([plain_line(wording.caption), plain_line(wording.alt_text), *shown])
    readers = (authorship.captions, authorship.alt_texts, instructions)
    earlier = [text for tags in files for read in readers for text in read(tags)]
    replaced = [text for text in earlier if text != plain_line(facts.note)]
    held_back = [part_note(text)[1] for text in earlier]
    return [text for text in (*removed, *replaced, *held_back) if text and not holds_words(public, text)]


def _without_secrets(values: Values, secrets: list[str], keeps_rights: bool) -> Values:
    """Drops each keyword, title or other field that repeats one. A copyright notice goes only with the whole credit."""
    kept = {}
    for name, value in values.items():
        is_spared = name in _ALWAYS_KEPT or (keeps_rights and _RIGHTS.fullmatch(name))
        items = [
            item
            for item in as_list(value)
            if is_spared or not any(holds_words(text, secret) for text in texts_in(item) for secret in secrets)
        ]
        if items:
            kept[name] = items if isinstance(value, list) else items[0]
    return kept


def _without_free_words(values: Values) -> Values:
    """A keyword, a title or a slug may name the person who is not to be named, and there is no telling whether."""
    return {
        name: value
        for name, value in values.items()
        if not _IN_FREE_WORDS.fullmatch(name) or says_a_fact(name) or _RIGHTS.fullmatch(name) or name in _ALWAYS_KEPT
    }


def _wording_values(target: Tags, files: tuple[Tags, Tags], wording: Wording) -> Values:
    """A caption or an alt text that a person had put in the file, and that stands unchanged, is still theirs."""
    empty, caption = Tags({"File:FileType": file_type(target)}), plain_line(wording.caption)
    values: Values = caption_values(empty, wording) | alt_text_values(empty, wording)
    if len(alt_text := plain_line(wording.alt_text)) > MAX_ALT_TEXT:
        values["XMP-iptcCore:ExtDescrAccessibility"] = [alt_text]  # the standard's place for a longer one
    for tags in files:
        if caption == authorship.human_caption(tags) and authorship.caption_author(tags) is Author.PERSON:
            theirs = [name for name in authorship.writers(tags)[:1] if not name.endswith(authorship.DRAFT_WRITER)]
            values |= {authorship.CAPTION_MARK: [], WRITER.xmp: [], WRITER.iim: []} | twin_values(WRITER, theirs)
        if alt_text in authorship.alt_texts(tags) and authorship.alt_text_author(tags) is Author.PERSON:
            values[authorship.ALT_TEXT_MARK] = []
    return values


def _held_by(target: Tags, values: Values) -> Values:
    """A sidecar holds only XMP, and some kinds of photo have no place for IIM."""
    if file_type(target) == "XMP":
        return {name: value for name, value in values.items() if name.startswith("XMP-")}
    return {name: value for name, value in values.items() if holds_iim(target) or not name.startswith("IPTC:")}


def _with_iim_encoding(values: Values, photo: Tags) -> Values:
    """Text that was in the photo keeps its bytes and its mark, in whatever encoding it is."""
    old = {name: value for name, value in values.items() if value == photo.values.get(name)}
    if not all(text.isascii() for text in iim_texts(old).values()):
        old[IIM_ENCODING] = photo.values.get(IIM_ENCODING, "")
    return old | in_iim_encoding(Tags(old), {name: value for name, value in values.items() if name not in old})


def _outgoing(target: Tags, files: tuple[Tags, Tags], wording: Wording, shown: Discretion, keep_gps: bool) -> Values:
    facts, values = shown.facts, _held_by(target, _fit_values(*files, keep_gps))
    values, removed = with_shown_facts(_without_free_words(values) if shown.forbids_a_name else values, facts)
    orders = {name: values.pop(name) for name in (INSTRUCTIONS.xmp, INSTRUCTIONS.iim) if name in values}
    keeps_rights = bool(facts.credit) or not metadata_from(*files).facts.credit
    values = _without_secrets(values, _secrets(removed, files, wording, facts), keeps_rights) | orders
    values = _with_iim_encoding(_held_by(target, values | _wording_values(target, files, wording)), files[0])
    return {name: value for name, value in values.items() if value}


def _stripped(content: bytes, tags: Tags) -> bytes:
    """With no metadata but what its colours need."""
    if file_type(tags) == "XMP":
        return content
    leftovers = []
    if file_type(tags) == "TIFF":
        leftovers = [name for name in tags.values if name.startswith("IFD0:") and not _TIFF_LAYOUT.fullmatch(name)]
        leftovers += ["GeoTiffDirectory", "GeoTiffDoubleParams", "GeoTiffAsciiParams"]
    colours = ["--ICC_Profile:all", "-tagsFromFile", "@", "-PNG:Gamma", "-PNG:SRGBRendering"]
    return with_tags(content, dict.fromkeys(leftovers), ["-ignoreMinorErrors", "-all=", *colours])


def _rebuilt(content: bytes, files: tuple[Tags, Tags], wording: Wording, shown: Discretion, keep_gps: bool) -> bytes:
    """`content`, with the values of the photo and its sidecar that may go out in the place of its own."""
    target = tags_of(content, _EVERYTHING)
    values = _outgoing(target, files, wording, shown, keep_gps)
    result = with_tags(_stripped(with_standard_xmp_header(content), target), values, ["-ignoreMinorErrors"])
    written = tags_of(result, _EVERYTHING)
    unasked = (name for name in written.values if name not in values and not BOOKKEEPING.fullmatch(name))
    has_leftovers = any(name.startswith(("IPTC:", "XMP-", "GPS:")) for name in unasked)
    if has_leftovers or written.every_text(CAPTION.xmp) != [plain_line(wording.caption)]:
        raise NewscapError("ExifTool could not replace its metadata")
    return result


def _both_tags(content: bytes, sidecar: bytes | None) -> tuple[Tags, Tags]:
    return tags_of(content, _EVERYTHING), tags_of(sidecar, _EVERYTHING) if sidecar else Tags({})


def _to_send(facts: Facts, files: tuple[Tags, Tags], first_shown: str) -> Discretion:
    """Unlike a caption, a file that is sent out has a place for an embargo."""
    shown = heed(facts)
    return replace(shown, facts=replace(shown.facts, instructions=public_instructions(facts, files, first_shown)))


def for_download(
    content: bytes,
    wording: Wording,
    facts: Facts,
    *,
    keep_gps: bool = False,
    sidecar: bytes | None = None,
    first_shown: str = "",
) -> bytes:
    """The photo, with its pixels as they were. Raises NeedsSidecarError for a RAW, a BMP or a signed photo.

    `first_shown` are the instructions that the page showed before an editor typed any.
    """
    if is_raw(content):
        raise NeedsSidecarError("a RAW file is never changed")
    photo, beside = _both_tags(content, sidecar)
    check_editable(content, photo)
    return _rebuilt(content, (photo, beside), wording, _to_send(facts, (photo, beside), first_shown), keep_gps)


def sidecar_for_download(
    content: bytes,
    wording: Wording,
    facts: Facts,
    *,
    keep_gps: bool = False,
    sidecar: bytes | None = None,
    first_shown: str = "",
) -> bytes:
    """The same as an .xmp file, for a photo that cannot take it."""
    files = _both_tags(content, sidecar)
    return _rebuilt(EMPTY_SIDECAR, files, wording, _to_send(facts, files, first_shown), keep_gps)


def for_corpus(content: bytes, wording: Wording, facts: Facts, sidecar: bytes | None = None) -> bytes:
    """An approved photo. One whose metadata cannot be replaced, such as a RAW or a signed one, becomes a JPEG."""
    photo, beside = _both_tags(content, sidecar)
    if is_raw(content) or is_signed(content, photo) or not holds_xmp(photo):
        content = store_photo(io.BytesIO(content), _CORPUS_SIDE).jpeg
        photo, beside = (_without_layout(tags) for tags in (photo, beside))
    return _rebuilt(content, (photo, beside), wording, heed(facts), keep_gps=False)


def _without_layout(tags: Tags) -> Tags:
    """How a picture is turned, and where its faces lie, hold only for the pixels as they were stored."""
    names = (name for name in tags.values if not name.endswith(":Orientation") and name not in FACE_READERS)
    return Tags({name: tags.values[name] for name in names}, tags.duplicates)
