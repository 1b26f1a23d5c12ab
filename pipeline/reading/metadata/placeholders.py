"""What cameras, programs and agencies put in a field that they have nothing to say in."""

import re

from .tags import Tags

_NOTHING = re.compile(
    r"n/?a|n\.a\.?|none|null|nil|tb[acd]|x{2,}|default|undefined|uncredited"
    r"|unbekannt|inconnue?|desconocid[oa]|sconosciut[oa]|onbekend"
    r"|(unknown|unnamed|unidentified|untitled)( (person|people|face|man|woman|photographer|author|artist|location))?"
    r"( ?\d+)?|no (name|caption|description|credit)|not (applicable|available|known|set|specified)"
    r"|.*\b(too long|see (caption|description))\b.*",  # "(Credit too long, see caption)", where IIM has 32 bytes
    re.IGNORECASE,
)
_NO_NAME = re.compile(r"(face|person|region|name) ?#?\d*|unconfirmed|ignored|[\da-f]{16}|\d+", re.IGNORECASE)
_NO_CREDIT = re.compile(r"(artist|author|creator|owner|photographer|user)( ?name)?|Picasa( [\d.]+)?", re.IGNORECASE)

# A description is a camera's own if it has no word but these, numbers, and the file's own Make, Model and Software.
_CAMERA_WORDS = re.compile(
    r"agfa(photo)?|benq|canon|casio|fuji(film)?|gopro|hasselblad|hp|huawei|kodak|konica|leica|minolta|motorola|nikon"
    r"|olympus|panasonic|pentax|polaroid|praktica|ricoh|rollei|samsung|sanyo|sony|vivitar|vluu|zoom"
    r"|digital|(digital)?(still)?(cam|camera)s?|still|csc|(ge)?dsc[fn]?|dcf|dcim|dji|img|exif|jpe?g|png|heic|tiff?"
    r"|default|image|photo|pictures?|screenshot|untitled|\w*\d\w*"
)
_PROGRAM_TEXT = re.compile(
    r"([A-Z]+ )*DIGITAL CAMERA|<[\w ,/.+-]+>|DCIM[\\/]\S*|[\w-]+\.(?i:jpe?g|png|tiff?|heic|dng|cr[23]|nef|arw)"
    r"|(?i:(created|processed|edited|made|generated|compressed) (with|by|using) (the )?"
    r"(gimp|vsco(cam)?|snapseed|picsart|photoshop|lightroom|jpeg-recompress)( with \S+ preset| on a mac| v?[\d.]+)?)"
    r"|LEAD Technologies Inc\. V[\d.]+|Intel\(R\) JPEG Library.*|CREATOR: gd-jpeg.*|File written by Adobe Photoshop.*"
    r"|AppleMark|ACD Systems Digital Imaging|My beautiful picture|binary comment|Maker:.*,Date:.*"
    r"|dav|mde|cof|sdr|hdr|ptr|rbt|rpt|edf|nor|fbt|bty|btr|mmexport\d+|oznor\w*|smart(capture)?"  # a phone's mode
)


def is_placeholder(text: str) -> bool:
    """True of "-", "N/A" and "Unknown"."""
    core = re.sub(r"^[\W_]+|[\W_]+$", "", text[:200])
    return not re.search(r"[^\W_]", text) or (len(text) < 60 and bool(_NOTHING.fullmatch(core)))


def is_no_name(text: str) -> bool:
    """True of what a program calls a face that no one has named."""
    return is_placeholder(text) or bool(_NO_NAME.fullmatch(text.strip("<>()[] ")))


def is_no_credit(text: str) -> bool:
    return is_placeholder(text) or bool(_NO_CREDIT.fullmatch(text))


def is_default_description(text: str, tags: Tags) -> bool:
    """It must not be true of anything that a person would type, since a write replaces such text."""
    if len(text) > 200:
        return False
    if _PROGRAM_TEXT.fullmatch(text) or (
        is_placeholder(text) and (len(text.split()) < 2 or text.lower().startswith("no "))
    ):
        return True
    device = set(_words(" ".join(tags.text(f"IFD0:{name}") for name in ("Make", "Model", "Software"))))
    words = _words(text)
    is_from_camera = all(word in device or _CAMERA_WORDS.fullmatch(word) for word in words)
    # Numbers alone may be a photographer's codes for players, such as "h23 a7".
    names_camera = any(word in device or _CAMERA_WORDS.fullmatch(re.sub(r"\d", "", word)) for word in words)
    return is_from_camera and names_camera


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
