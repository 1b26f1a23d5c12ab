"""Caption the held-out photos with one system, and score it."""

from functools import partial

from pipeline.core.files import new_folder
from pipeline.evaluation.evaluate import EvaluateSettings, Evaluation
from pipeline.models import load_model
from stages.common import DATA, MODELS, RESULTS, Params, run


def main(params: Params, name: str) -> None:
    entry = params.entry("systems", name)
    evaluation = Evaluation(DATA, params.section("evaluate", EvaluateSettings), params.runtime.java_minutes)
    with evaluation, new_folder(RESULTS / name) as out:
        model = load_model(MODELS / entry["model"], params.runtime)
        system = model.System.parse(entry, f"systems.{name}")
        examples = model.examples(DATA, params.runtime.cache_mb)
        caption = partial(model.caption_items, examples=examples, system=system, seed=params.seed)
        evaluation.run(caption, out, system.model_dump())


if __name__ == "__main__":
    run(main)
