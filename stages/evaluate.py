"""Caption the held-out photos with one system, and score it."""

from functools import partial

from pipeline.core.devices import keep_freed_memory
from pipeline.evaluation.evaluate import EvaluateSettings, Evaluation
from pipeline.models import load_model
from stages.common import DATA, MODELS, RESULTS, Params, resumable_output, run


def main(params: Params, name: str) -> None:
    keep_freed_memory()
    entry = params.entry("systems", name)
    evaluation = Evaluation(DATA, params.section("evaluate", EvaluateSettings), params.runtime.java_minutes)
    with evaluation, resumable_output(RESULTS / name, entry, MODELS / entry["model"], DATA / "annotate") as out:
        model = load_model(MODELS / entry["model"], params.runtime)
        system = model.System.parse(entry, f"systems.{name}")
        predict = partial(model.predict, system=system, data=DATA, cache_mb=params.runtime.cache_mb)
        seeds = range(params.seed, params.seed + system.repeats)
        try_shuffled = bool(model.settings.features) and not system.shuffle_photos
        evaluation.run(predict, seeds, try_shuffled, out, {"system": system.model_dump(), **model.facts(system.model)})


if __name__ == "__main__":
    run(main)
