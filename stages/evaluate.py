"""Caption the held-out photos with one system, and score it."""

from functools import partial

from pipeline.core.devices import keep_freed_memory
from pipeline.core.files import file_digest
from pipeline.evaluation.evaluate import EvaluateSettings, Evaluation
from pipeline.family.examples import predict
from pipeline.family.folder import MODEL, MODEL_FILE, training_record
from pipeline.models import load_model
from stages.common import DATA, MODELS, RESULTS, Params, resumable_output, resumable_state, run


def main(params: Params, name: str) -> None:
    keep_freed_memory()
    entry = params.entry("systems", name)
    folder = MODELS / entry["model"]
    settings = params.section("evaluate", EvaluateSettings)
    evaluation = Evaluation(DATA, settings, params.runtime, resumable_state() / "judged")
    with evaluation, resumable_output(RESULTS / name, entry, folder, DATA / "annotate") as out:
        model = load_model(folder, params.runtime)
        system = model.System.parse(entry, f"systems.{name}")
        # The model's own seed, so that a new one leaves alone the systems that learn nothing.
        seed = MODEL.read(folder / MODEL_FILE)["seed"] or 0
        about = {
            "system": system.model_dump(),
            "model": model.settings.model_dump(),
            "model_sha256": file_digest(folder / MODEL_FILE),
            **training_record(folder, system.model, model.settings.retriever),
        }
        evaluation.run(
            partial(predict, model, system=system, data=DATA, cache_mb=params.runtime.cache_mb),
            seeds=range(seed, seed + system.repeats),
            try_shuffled=model.settings.sees_photos and not system.shuffle_photos,
            out=out,
            about=about,
        )


if __name__ == "__main__":
    run(main)
