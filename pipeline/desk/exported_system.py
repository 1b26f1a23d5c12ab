"""A system's folder: a model's folder, with the decoding settings that were scored and a model card."""

import json
from pathlib import Path

from ..core.errors import NewscapError
from ..core.files import Format, copy, file_digest, new_folder, write_text
from ..core.settings import suggestion
from ..core.tables import Row
from ..learning.family.folder import MODEL_FILE, check_checksums, checksums, read_description
from ..scoring.scores import RESULTS, SCORES_FILE

SYSTEM = Format("system", 1)
SYSTEM_FILE, CARD_FILE = "system.json", "README.md"
_CARD_OPENING = "# The newscap system "
_SCORES = {"cider": "CIDEr", "bleu4": "BLEU-4", "meteor": "METEOR", "rouge_l": "ROUGE-L", "entity_f1": "Name F1"}


def read_system(folder: Path) -> Row | None:
    """The content of system.json, or None for a model's own folder."""
    if not (folder / SYSTEM_FILE).exists():
        card = folder / CARD_FILE
        if card.is_file() and card.read_bytes().startswith(_CARD_OPENING.encode()):
            raise NewscapError(f"{folder / SYSTEM_FILE} is missing: copy the exported folder again")
        return None
    system = SYSTEM.read(folder / SYSTEM_FILE)
    if not all(isinstance(system.get(key), dict) for key in ("settings", "files", "corpus")):
        raise NewscapError(f"{folder / SYSTEM_FILE} is damaged: copy the exported folder again")
    # The card is its owner's to edit.
    check_checksums(folder, {name: sha256 for name, sha256 in system["files"].items() if name != CARD_FILE})
    return system


def chance_warning(settings: Row) -> str | None:
    """Such a system's scores rest on draws that were made for the corpus's own photos."""
    if settings.get("shuffle_photos"):
        return "This system was scored on shuffled photos. Exported, it sees the photo that it is given."
    if settings.get("sentences") == "random":
        return "This system reads sentences drawn at random, so its captions are not the ones that were scored."
    return None


def _card(system: Row, family: str, scored: Row) -> str:
    corpus, scores = system["corpus"], system["scores"]
    shown = {title: f"{scores[key]:.1f}" for key, title in _SCORES.items() if key in scores}
    kind = (
        "The corpus is **SYNTHETIC**, of invented people and drawn photos. Its scores say nothing about real photos."
        if corpus["synthetic"]
        else "The corpus is not synthetic."
    )
    paragraphs = [
        f"{_CARD_OPENING}{system['name']}",
        f"A model of the family `{family}`, exported by newscap {system['code']['newscap']}. It writes a photo's "
        "caption from the photo and its article. It can name the wrong person: check a caption before you print it.",
        "```sh\nnewscap caption photo.jpg story.txt --model THIS_FOLDER\n```",
        "## Corpus",
        f"`{corpus['name']}` has {corpus['photos']:,} photos in {corpus['articles']:,} articles. {kind}",
        "## Scores",
        f"On {scored['split']['photos']['test']:,} test photos, under the `{scored['protocol']}` protocol:",
        "\n".join(f"| {' | '.join(cells)} |" for cells in (shown, ["---:"] * len(shown), shown.values())),
        "## Decoding settings",
        "\n".join(f"- `{key}`: {json.dumps(value)}" for key, value in system["settings"].items()),
        chance_warning(system["settings"]),
        f"`{SYSTEM_FILE}` holds these settings, all scores, the version of the code and each file's SHA-256.",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def export_system(name: str, results: Path, models: Path, out: Path, code: dict[str, str | None]) -> Row:
    """Write the system as it was last scored. `code` names the version of newscap, and the project's commit."""
    known = sorted(path.parent.name for path in results.glob(f"*/{SCORES_FILE}"))
    if not known:
        raise NewscapError(f"there are no scored systems in {results}/: run this in a project, after `dvc repro`")
    if name not in known:
        raise NewscapError(f"there is no scored system {name}; {suggestion(name, known)}")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise NewscapError(f"{out} is not an empty folder: name a new one")
    if any(out.resolve().is_relative_to(managed.resolve()) for managed in (results, models)):
        raise NewscapError(f"DVC rewrites {models}/ and {results}/: name a folder elsewhere")
    scored = RESULTS.read(results / name / SCORES_FILE)
    if "model" not in scored["system"]:
        raise NewscapError(f"{name} is an outside system: this project has its captions, and no model to export")
    model = models / scored["system"]["model"]
    description, model_sha256 = read_description(model), file_digest(model / MODEL_FILE)
    if scored.get("model_sha256", model_sha256) != model_sha256:
        raise NewscapError(f"{model} has changed since {name} was scored: run `dvc repro` first")
    system = {
        "name": name,
        "settings": scored["system"],
        "code": {**code, "digest": description.get("code")},
        "corpus": scored["corpus"],
        "scores": scored["scores"],
    }
    with new_folder(out.resolve()) as draft:
        copy(model, draft)
        write_text(draft / CARD_FILE, _card(system, description["settings"]["family"], scored))
        SYSTEM.write(draft / SYSTEM_FILE, {**system, "files": checksums(draft)})
    return system
