"""A model's folder: its description, its record of training, and telling whether it is whole."""

import json
from collections.abc import Iterable
from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load_file
from sentencepiece import SentencePieceProcessor

from ...core.errors import NewscapError, first_line
from ...core.files import Format, file_digest
from ...core.migrations import migrate_model
from ...core.tables import MANIFEST, Row

MODEL = Format("model", 2)  # version 1 has no checksums, and does not name its code or its corpus
MODEL_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
HISTORY = Format("history", 1)
HISTORY_FILE = "history.json"
RECALL = Format("recall", 1)
RECALL_FILE = "recall.json"
RETRIEVER_FOLDER = "retriever"

_REMEDY = "copy the model's folder again, or in its project run `dvc checkout --force`"


def checksums(folder: Path) -> dict[str, str]:
    """Each file's SHA-256, by its path within the folder."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name: file_digest(folder / name) for name in names}


def check_present(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        if not (folder / name).exists():
            raise NewscapError(f"{folder / name} is missing: {_REMEDY}")


def _damaged(path: Path, sign: str) -> NewscapError:
    return NewscapError(f"{path} is damaged ({sign}): {_REMEDY}")


def check_checksums(folder: Path, recorded: dict[str, str]) -> None:
    check_present(folder, recorded)
    for name, sha256 in recorded.items():
        if file_digest(folder / name) != sha256:
            raise _damaged(folder / name, "its SHA-256 is not the recorded one")


def _check_without_checksums(folder: Path) -> None:
    """What can be told from the files themselves, in a folder of version 1."""
    for path in sorted(folder.rglob("[!.]*")):
        try:
            if path.suffix == ".json":
                content = json.loads(path.read_bytes())
                if path.name == MANIFEST:
                    check_checksums(path.parent, {shard["file"]: shard["sha256"] for shard in content["shards"]})
            elif path.suffix == ".safetensors":
                tensors = load_file(path)
                is_network = path.name == WEIGHTS_FILE and (path.parent / HISTORY_FILE).exists()
                # No layer starts as zeros, or is trained to them.
                if is_network and any(tensor.ndim > 1 and not tensor.any() for tensor in tensors.values()):
                    raise _damaged(path, "a whole layer is zeros")
                if "vectors" in tensors and not tensors["vectors"][-1].any():
                    raise _damaged(path, "its last word has no vector")
            elif path.name == "bpe.model":
                if not path.stat().st_size:
                    raise _damaged(path, "it is empty")
                SentencePieceProcessor(model_proto=path.read_bytes())
        except NewscapError:
            raise
        except (ValueError, KeyError, RuntimeError, SafetensorError) as error:
            raise _damaged(path, first_line(error)) from None


def read_description(folder: Path) -> Row:
    """The content of model.json, with today's settings, once every other file is known to be whole."""
    description = MODEL.read(folder / MODEL_FILE)
    if description["version"] == 1:
        _check_without_checksums(folder)
    elif isinstance(description.get("files"), dict):
        check_checksums(folder, description["files"])
    else:
        raise _damaged(folder / MODEL_FILE, "it lists no files")
    migrate_model(description.get("settings"))
    return description


def training_record(folder: Path, name: str, retriever: str | None) -> Row:
    """The losses and the retriever's recall, which are saved with the scores of each system that uses the model."""
    record: Row = {}
    if (folder / HISTORY_FILE).exists():
        record["curves"] = {name: HISTORY.read(folder / HISTORY_FILE)}
    if retriever:
        retriever_name, copied = retriever.removeprefix("retrieve/"), folder / RETRIEVER_FOLDER
        record["retrieval"] = {retriever_name: RECALL.read(copied / RECALL_FILE)["splits"]}
        if (copied / HISTORY_FILE).exists():
            record.setdefault("curves", {})[f"retrieve.{retriever_name}"] = HISTORY.read(copied / HISTORY_FILE)
    return record
