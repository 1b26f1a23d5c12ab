"""A copy of a photo to send out, which says what the page showed and nothing that an editor took away.

Programs leave copies of a name or a place in many corners of a file: a maker's notes, a second picture after the first,
an editor's history. So the copy is stripped of all metadata, and only what is known to be fit is put back.
"""

import re
from collections.abc import Mapping
from typing import Any

from ...core.errors import NewscapError
from ...core.story import Facts
from ...reading.metadata import authorship
from ...reading.metadata.exiftool import tags_of, with_tags
from ...reading.metadata.faces import FACE_READERS
from ...reading.metadata.file_facts import metadata_from
from ...reading.metadata.file_fields import holds_words, instructions
from ...reading.metadata.tags import Tags, as_list, plain_line
from ...reading.metadata.twin_fields import CAPTION, CREATOR, CREDIT_LINE, DATE, HEADLINE, PLACE_PARTS
from ...reading.photos.raw import is_raw, preview_jpeg
from .caption_tags import MAX_ALT_TEXT, Wording, alt_text_values, caption_values
from .editing import (
    BOOKKEEPING,
    EMPTY_SIDECAR,
    NeedsSidecarError,
    check_editable,
    file_type,
    holds_iim,
    holds_xmp,
    in_iim_encoding,
    with_standard_xmp_header,
)
from .shown_facts import Values, shown_text, texts_in, with_shown_facts

__all__ = ["NeedsSidecarError", "for_corpus", "for_download", "sidecar_for_download"]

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
_ALWAYS_KEPT = ("XMP-plus:DataMining", "XMP-iptcExt:DigitalSourceType", "IFD0:Orientation")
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
    if metadata_from(photo, sidecar).forbids_training:  # one file's ban holds, whatever the other allows
        both = (text for tags in (photo, sidecar) for text in tags.every_text(_ALWAYS_KEPT[0]))
        values[_ALWAYS_KEPT[0]] = next(text for text in both if "PROHIBITED" in text)
    fit = [name for name in values if (_FIT.fullmatch(name) or name in FACE_READERS) and not _UNFIT.fullmatch(name)]
    if keep_gps:
        return {name: values[name] for name in (*fit, *filter(_GPS.fullmatch, values))}
    return {name: _without_gps(values[name]) for name in fit}


def _secrets(removed: list[str], earlier: list[str], shown: str) -> list[str]:
    """What was taken away and stands nowhere on the page. A name counts word by word, as a keyword may be a surname."""
    words = [word for name in removed for word in re.findall(r"[^\W_]{3,}", name) if not word.islower()]
    return [text for text in (*removed, *words, *earlier) if not holds_words(shown, text)]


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


def _wording_values(target: Tags, wording: Wording) -> Values:
    empty = Tags({"File:FileType": file_type(target)})
    values = caption_values(empty, wording) | alt_text_values(empty, wording)
    if len(whole := plain_line(wording.alt_text)) > MAX_ALT_TEXT:
        values["XMP-iptcCore:ExtDescrAccessibility"] = [whole]  # the standard's place for a longer one
    return values


def _outgoing_values(
    photo: Tags, sidecar: Tags, target: Tags, wording: Wording, facts: Facts, keep_gps: bool
) -> Values:
    values, removed = with_shown_facts(_fit_values(photo, sidecar, keep_gps), facts)
    readers = (authorship.captions, authorship.alt_texts, instructions)
    earlier = [text for tags in (photo, sidecar) for read in readers for text in read(tags)]
    on_page = [shown_text(facts, name) for name in ("people", "place", "credit", "note", "instructions")]
    secrets = _secrets(
        removed, earlier, "\n".join([plain_line(wording.caption), plain_line(wording.alt_text), *on_page])
    )
    found = metadata_from(photo, sidecar)
    values = _without_secrets(values, secrets, keeps_rights=bool(facts.credit) or not found.facts.credit)
    new = _wording_values(target, wording)
    if plain_line(wording.alt_text) == found.alt_text and not found.is_alt_text_draft:
        new.pop(authorship.ALT_TEXT_MARK, None)  # it is still a person's, whoever wrote the caption
    # Text that was in the file keeps its bytes, in whatever encoding they are.
    old = {name: value for name, value in values.items() if value == photo.values.get(name)}
    new = in_iim_encoding(Tags(old), {name: value for name, value in values.items() if name not in old} | new)
    if any(not text.isascii() for name in old if name.startswith("IPTC:") for text in Tags(old).texts(name)):
        new.setdefault("IPTC:CodedCharacterSet", photo.values.get("IPTC:CodedCharacterSet"))
    groups = (
        ("XMP-",) if file_type(target) == "XMP" else ("",) if holds_iim(target) else ("XMP-", "IFD0", "Exif", "GPS")
    )
    return {name: value for name, value in (old | new).items() if value and name.startswith(groups)}


def _rebuilt(content: bytes, photo: Tags, sidecar: Tags, wording: Wording, facts: Facts, keep_gps: bool) -> bytes:
    """`content` with no metadata but its colours', and then with the values that may go out."""
    target = tags_of(content, _EVERYTHING)
    values = _outgoing_values(photo, sidecar, target, wording, facts, keep_gps)
    is_tiff = file_type(target) == "TIFF"
    leftovers = {name: [] for name in target.values if is_tiff and name[:5] == "IFD0:" and not _TIFF_LAYOUT.match(name)}
    if file_type(target) != "XMP":
        colours = ["--ICC_Profile:all", "-tagsFromFile", "@", "-PNG:Gamma", "-PNG:SRGBRendering"]
        content = with_tags(with_standard_xmp_header(content), leftovers, ["-ignoreMinorErrors", "-all=", *colours])
    result = with_tags(content, values, ["-ignoreMinorErrors"])
    written = tags_of(result, _EVERYTHING)
    unasked = (name for name in written.values if name not in values and not BOOKKEEPING.fullmatch(name))
    if any(name.startswith(("IPTC", "XMP-", "GPS:")) for name in unasked) or written.text(CAPTION.xmp) != plain_line(
        wording.caption
    ):
        raise NewscapError("ExifTool could not replace its metadata")
    return result


def _both_tags(content: bytes, sidecar: bytes | None) -> tuple[Tags, Tags]:
    return tags_of(content, _EVERYTHING), tags_of(sidecar, _EVERYTHING) if sidecar else Tags({})


def for_download(
    content: bytes, wording: Wording, facts: Facts, *, keep_gps: bool = False, sidecar: bytes | None = None
) -> bytes:
    """The photo, with its pixels as they were. Raises NeedsSidecarError for a RAW, a BMP or a signed photo."""
    if is_raw(content):
        raise NeedsSidecarError("a RAW file is never changed")
    photo, beside = _both_tags(content, sidecar)
    check_editable(content, photo)
    return _rebuilt(content, photo, beside, wording, facts, keep_gps)


def sidecar_for_download(
    content: bytes, wording: Wording, facts: Facts, *, keep_gps: bool = False, sidecar: bytes | None = None
) -> bytes:
    """The same as an .xmp file, for a photo that cannot take it."""
    return _rebuilt(EMPTY_SIDECAR, *_both_tags(content, sidecar), wording, facts, keep_gps)


def for_corpus(content: bytes, wording: Wording, facts: Facts, sidecar: bytes | None = None) -> bytes:
    """An approved photo. A RAW becomes its preview, and a signature is left out with the rest."""
    photo, beside = _both_tags(content, sidecar)
    if is_raw(content):
        content = preview_jpeg(content)
    elif not holds_xmp(photo):
        return content  # a BMP has no metadata
    return _rebuilt(content, photo, beside, wording, facts, keep_gps=False)
