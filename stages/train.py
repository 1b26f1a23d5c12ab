"""Train one model."""

from pipeline.core.errors import NewscapError
from pipeline.learning.family.plan import is_current, plan_model
from pipeline.learning.training.train_model import train_model
from pipeline.models import parse_model
from stages.common import Params, checkpoints_folder, run
from stages.folders import DATA, MODELS, PLANS, live_curves


def main(params: Params, name: str) -> None:
    family, settings = parse_model(params.entry("models", name), f"models.{name}")
    # DVC files the result under the plan, so an outdated one would later bring back the wrong weights.
    planned = PLANS / f"{name}.json"
    if planned.exists() and not is_current(planned, plan_model(family, settings, params.seed, DATA)):
        raise NewscapError(f"{planned} is out of date: run `dvc repro plan` first")
    train_model(
        family,
        settings,
        data=DATA,
        out=MODELS / name,
        checkpoints=checkpoints_folder(params.fingerprint("train", name)),
        seed=params.seed,
        runtime=params.runtime,
        curves=live_curves(name),
    )


if __name__ == "__main__":
    run(main)
