"""Settings that an earlier release stored, in params.yaml, model.json or system.json, brought up to date.

This is the one place that knows old settings. When you remove a key, list it below. For any other change, add a
step to one of the functions. Each works in place, so that `newscap upgrade` keeps the comments of a params.yaml,
and leaves today's settings as they are. Whatever is malformed is left for the settings' own checks to name.
"""

from typing import Any

# By family.
_REMOVED_FROM_MODELS: dict[str, tuple[str, ...]] = {"ready": ("matcher",)}
_REMOVED_FROM_SYSTEMS: dict[str, tuple[str, ...]] = {"ready": ("name_people", "lead_in")}

# How the digest of each family's code began in 0.2. Tests show that those models still write what they did.
RELEASED_CODE = (
    *("0c203dc2af189711", "de774ff10d534bb4", "ce822609d8dfe89d", "4e6b746f20256a09", "f0c92cd5b84d723e"),
    *("c4dee6157f5b5eb5", "708fadd1b8030079", "a465c1a48c6ca953", "f220fdb10d5782e5", "20dc29ce7d6772c0"),
)


def migrate_model(entry: object) -> None:
    """An entry of `models`, or the settings in a model.json."""
    if not isinstance(entry, dict):
        return
    # In 0.1 a model named its tables in three slots, and filled an unused one with a table that it read anyway.
    if entry.get("text") in (None, "annotate", "bpe", "vocab"):
        entry.pop("text", None)
    if entry.get("context") in ("split", "vocab"):
        entry["context"] = None
    if isinstance(photos := entry.get("photos"), list):
        while "split" in photos:
            photos.remove("split")
    for key in _REMOVED_FROM_MODELS.get(str(entry.get("family")), ()):
        entry.pop(key, None)


def migrate_system(entry: object, family: str) -> None:
    """An entry of `systems`, or the settings in a system.json. `family` is that of its model."""
    if isinstance(entry, dict):
        for key in _REMOVED_FROM_SYSTEMS.get(family, ()):
            entry.pop(key, None)


def _entries(params: dict[str, Any], section: str) -> dict[str, dict[str, Any]]:
    entries = params[section] if isinstance(params.get(section), dict) else {}
    return {name: entry for name, entry in entries.items() if isinstance(entry, dict)}


def migrate_params(params: dict[str, Any]) -> None:
    """All of a params.yaml."""
    params.setdefault("outside", {})
    models = _entries(params, "models")
    for entry in models.values():
        migrate_model(entry)
    for entry in _entries(params, "systems").values():
        migrate_system(entry, str(models.get(str(entry.get("model")), {}).get("family")))
