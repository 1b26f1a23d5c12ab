"""Train one model."""

from pipeline.models import parse_model
from pipeline.training.folder import train_model
from stages.common import DATA, MODELS, Params, resumable_state, run


def main(params: Params, name: str) -> None:
    family, settings = parse_model(params.entry("models", name), f"models.{name}")
    train_model(
        family,
        settings,
        data=DATA,
        out=MODELS / name,
        checkpoints=resumable_state() / "checkpoints",
        seed=params.seed,
        runtime=params.runtime,
    )


if __name__ == "__main__":
    run(main)
