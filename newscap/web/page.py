"""The page: a photo and an article in, and each model's caption with its evidence out."""

import re
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr

from pipeline.captioning.captioner import Caption, Captioner
from pipeline.captioning.inputs import read_photo
from pipeline.core.errors import NewscapError
from pipeline.corpus.photos import MAX_PIXELS
from pipeline.corpus.stories import MAX_CHARACTERS

MAX_UPLOAD_MB = 50
STYLE = """
.caption { font-size: 1.3em; }
.result mark { background: #c9ecd0; color: #111 !important; padding: 0 2px; }
.result mark.unsupported { background: #ffd0cc; text-decoration: underline wavy #b00000; }
.result li { margin-top: 0.5em; }
"""


def _marked(text: str, supported: Mapping[str, bool]) -> str:
    """Escaped, with each name in a <mark>."""
    if not supported:
        return escape(text)
    names = "|".join(map(re.escape, sorted(supported, key=len, reverse=True)))
    known = {name.lower(): is_supported for name, is_supported in supported.items()}
    html = ""
    for index, part in enumerate(re.split(rf"(?<!\w)({names})(?!\w)", text, flags=re.IGNORECASE)):
        kind = "supported" if known.get(part.lower()) else "unsupported"
        html += f'<mark class="{kind}">{escape(part)}</mark>' if index % 2 else escape(part)
    return html


def result_html(label: str, result: Caption) -> str:
    evidence = "".join(
        f"<li><b>{escape(name.text)}</b>: "
        + (_marked(name.sentence, {name.text: True}) if name.sentence else "<b>not in the article</b>")
        + "</li>"
        for name in result.names
    )
    caption = _marked(result.caption, {name.text: bool(name.sentence) for name in result.names})
    return f'<div class="result"><h3>{escape(label)}</h3><p class="caption">{caption}</p><ul>{evidence}</ul></div>'


def build_page(captioners: Mapping[str, Captioner]) -> gr.Blocks:
    def caption(photo: str | None, headline: str, article: str) -> Any:
        try:
            if not photo:
                raise NewscapError("drop a photo first")
            content = Path(photo).read_bytes()
            read_photo(content, side=32, fast_jpeg=True)
            results = [
                result_html(label, captioner.caption(content, article or "", headline=(headline or "").strip() or None))
                for label, captioner in captioners.items()
            ]
        except NewscapError as error:
            # In place of the results, which would otherwise stay beside another photo.
            results = [f'<p role="alert"><b>No caption:</b> {escape(str(error))}.</p>', *[""] * (len(captioners) - 1)]
        return results if len(results) > 1 else results[0]

    with gr.Blocks(title="newscap", analytics_enabled=False, delete_cache=(600, 3600)) as page:
        gr.Markdown(
            "# newscap\nA green name is in the article, and a red one is not. Neither shows who is in the photo: "
            "check each caption before you print it."
        )
        with gr.Row():
            limits = f"Photo (up to {MAX_UPLOAD_MB} MB and {MAX_PIXELS // 10**6} megapixels)"
            photo = gr.Image(label=limits, sources=["upload", "clipboard"], height=380, buttons=[])
            # The file comes unopened, so that a bad one gets our own message.
            photo.preprocess = lambda payload: payload.path if payload else None  # type: ignore[method-assign]
            with gr.Column():
                headline = gr.Textbox(label="Headline (optional)")
                article = gr.Textbox(label=f"Article (up to {MAX_CHARACTERS:,} characters)", lines=11, max_lines=11)
        button = gr.Button("Write the caption", variant="primary")
        with gr.Row():
            results = [gr.HTML() for _ in captioners]
        button.click(caption, [photo, headline, article], results, api_name="caption")
    return page.queue(max_size=32)
