"""How outputs and references are normalised before they are compared."""

from typing import Literal

from pipeline.evaluation.java import JavaTool, JavaToolError
from pipeline.text.normalise import cased, uncased

Protocol = Literal["uncased", "cased", "coco"]


def normalise(texts: list[str], protocol: Protocol, java_minutes: float) -> list[str]:
    """Each result is one line of single-spaced words, safe for METEOR's pipe."""
    if protocol != "coco":
        return list(map(cased if protocol == "cased" else uncased, texts))
    # The tokeniser starts a new row at any kind of line break, and METEOR a new field at "|||".
    lines = [" ".join(text.replace("|", " ").split()) for text in texts]
    with JavaTool("ptb", java_minutes) as tokeniser:
        try:
            # It also loses empty rows at the end.
            return [" ".join(line.split()) for line in tokeniser.ask([*lines, "end"])[:-1]]
        except JavaToolError as error:
            raise JavaToolError(f"the coco protocol's tokeniser {error}") from None
