"""Record how the training text usually capitalises each word."""

from pipeline.language.text.casing import build_usual_case
from stages.common import Params, resumable_output, run
from stages.folders import DATA


def main(params: Params) -> None:
    inputs = (DATA / "annotate", DATA / "split")
    with resumable_output(DATA / "casing", params.fingerprint("casing"), None, *inputs) as out:
        build_usual_case(*inputs, out)


if __name__ == "__main__":
    run(main)
