"""Caption the held-out photos with one system, and score it."""

import gc
from functools import partial
from typing import Any

from pipeline.core.devices import keep_freed_memory
from pipeline.core.files import file_digest
from pipeline.learning.family.examples import predict
from pipeline.learning.family.folder import MODEL, MODEL_FILE, training_record
from pipeline.models import load_model
from pipeline.scoring.evaluate import Captioned, EvaluateSettings, Evaluation
from stages.common import Params, resumable_output, run
from stages.folders import DATA, MODELS, PLANS, RESULTS, resumable_state


def caption(params: Params, name: str, evaluation: Evaluation) -> tuple[list[Captioned], dict[str, Any]]:
    """What the system writes, and the record of what it is."""
    entry = params.entry("systems", name)
    folder = MODELS / entry["model"]
    model = load_model(folder, params.runtime)
    system = model.System.parse(entry, f"systems.{name}")
    # The model's own seed, so that a new one leaves alone the systems that learn nothing.
    seed = MODEL.read(folder / MODEL_FILE)["seed"] or 0
    about = {
        "system": system.model_dump(),
        "model": model.settings.model_dump(),
        "model_sha256": file_digest(folder / MODEL_FILE),
        "decoded_in": model.decoding_precision,
        **training_record(folder, system.model, model.settings.retriever),
    }
    repeats = evaluation.caption(
        partial(predict, model, system=system, data=DATA, cache_mb=params.runtime.cache_mb),
        seeds=range(seed, seed + system.repeats),
        try_shuffled=model.settings.sees_photos and not system.shuffle_photos,
    )
    return repeats, about


def main(params: Params, name: str) -> None:
    keep_freed_memory()
    entry = params.entry("systems", name)
    settings = params.section("evaluate", EvaluateSettings)
    evaluation = Evaluation(DATA, settings, params.runtime, resumable_state() / "judged")
    inputs = (MODELS / entry["model"], DATA / "annotate")
    plan = PLANS / f"{entry['model']}.json"  # it stands for the family's code, which may be newer than its weights
    rests_on = params.fingerprint("evaluate", name) | {"plan": plan.exists() and file_digest(plan)}
    with evaluation, resumable_output(RESULTS / name, rests_on, entry, *inputs) as out:
        repeats, about = caption(params, name, evaluation)
        gc.collect()  # the captioner's gigabytes are given up before the judges' models load
        evaluation.score(repeats, out, about)


if __name__ == "__main__":
    run(main)
