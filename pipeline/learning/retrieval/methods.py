"""Choosing between the two kinds of retriever."""

from pathlib import Path

from ..vocab.lexicon import Lexicon
from .pretrained_retriever import VECTORS_FOLDER, PretrainedRetriever, PretrainedRetrieverSettings
from .ranking import RETRIEVER, RETRIEVER_FILE, Ranker
from .vse import Retriever, RetrieverSettings

AnyRetrieverSettings = RetrieverSettings | PretrainedRetrieverSettings


def parse_retriever(values: object, where: str) -> AnyRetrieverSettings:
    """An entry of `retrieve`."""
    is_vse = not isinstance(values, dict) or values.get("method", "vse") == "vse"
    return (RetrieverSettings if is_vse else PretrainedRetrieverSettings).parse(values, where)


def saved_settings(folder: Path) -> AnyRetrieverSettings:
    return parse_retriever(RETRIEVER.read(folder / RETRIEVER_FILE)["settings"], str(folder / RETRIEVER_FILE))


def load_retriever(folder: Path, lexicon: Path, device: str, output: Path | None = None) -> Ranker:
    """`output` is that of its `retrieve` stage, where it is to rank the corpus's own articles."""
    settings = saved_settings(folder)
    if isinstance(settings, RetrieverSettings):
        return Retriever.load(folder, Lexicon(lexicon))
    masks_people = RETRIEVER.read(folder / RETRIEVER_FILE)["version"] > 1
    retriever = PretrainedRetriever(settings, folder, device, masks_people)
    if output and (output / VECTORS_FOLDER).is_dir():
        retriever.use_kept_vectors(output / VECTORS_FOLDER)
    return retriever
