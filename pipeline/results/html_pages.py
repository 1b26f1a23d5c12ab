"""Self-contained HTML pages: they fetch nothing."""

import base64
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..core.files import write_text
from ..language.text.normalise import paragraphs


def data_url(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def write_page(path: Path, template: str, **values: Any) -> None:
    folder = FileSystemLoader(Path(__file__).with_name("pages"))
    pages = Environment(loader=folder, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    pages.filters.update(
        data_url=data_url,
        paragraphs=paragraphs,
        score=lambda value, digits=2: "–" if value is None else f"{value:.{digits}f}",
        thousands="{:,}".format,
    )
    write_text(path, pages.get_template(template).render(**values))
