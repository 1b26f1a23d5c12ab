"""Score the captions of a system that ran elsewhere."""

from pipeline.core.files import new_folder
from pipeline.scoring.evaluate import EvaluateSettings, Evaluation
from pipeline.scoring.outside import OutsideSettings, score_outside
from stages.common import Params, run
from stages.folders import DATA, RESULTS, resumable_state


def main(params: Params, name: str) -> None:
    settings = OutsideSettings.parse(params.entry("outside", name), f"outside.{name}")
    scoring = params.section("evaluate", EvaluateSettings)
    evaluation = Evaluation(DATA, scoring, params.runtime, resumable_state() / "judged")
    with evaluation, new_folder(RESULTS / name) as out:
        score_outside(settings, evaluation, out)


if __name__ == "__main__":
    run(main)
