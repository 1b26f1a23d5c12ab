"""Write down what each model rests on: its settings, the tables and the code that its family uses, and the seed."""

from pipeline.core.files import new_folder
from pipeline.learning.family.plan import PLAN, plan_model
from pipeline.models import parse_model
from stages.common import Params, run
from stages.folders import DATA, PLANS


def main(params: Params) -> None:
    with new_folder(PLANS) as out:
        for name, entry in params.entries("models").items():
            family, settings = parse_model(entry, f"models.{name}")
            PLAN.write(out / f"{name}.json", plan_model(family, settings, params.seed, DATA))


if __name__ == "__main__":
    run(main)
