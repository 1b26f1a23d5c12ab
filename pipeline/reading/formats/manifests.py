"""Names that have moved to `lines`, `json_files` and `purpose`."""

from .json_files import Fields, json_document, json_lines
from .lines import COMMENT_MARKS, text_lines
from .purpose import at

__all__ = ["COMMENT_MARKS", "Fields", "at", "json_document", "json_lines", "text_lines"]
