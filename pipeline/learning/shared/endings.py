"""What to do with a caption that ran into its limit in the middle of a sentence."""

from collections.abc import Callable, Sequence

from ..decoding.search import Hypothesis
from ..pieces.preprocess import without_last_sentence


def _is_cut(text: str, tokens: Sequence[int], limit: int) -> bool:
    return len(tokens) >= limit and not text.rstrip("\"'”’)]").endswith((".", "!", "?"))


def whole_sentences(text: str, tokens: Sequence[int], limit: int) -> str:
    """A caption that ran into the limit loses its unfinished last sentence, if it has another."""
    return (without_last_sentence(text) or text) if _is_cut(text, tokens, limit) else text


def finished_texts(outputs: list[Hypothesis], decode: Callable[[list[int]], str], limit: int) -> list[str]:
    """In their order, but that those which still break off come last."""
    texts = [(whole_sentences(decode(each.tokens), each.tokens, limit), each.tokens) for each in outputs]
    return [text for text, _ in sorted(texts, key=lambda pair: _is_cut(pair[0], pair[1], limit))]
