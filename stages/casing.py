"""Record how the training text usually capitalises each word."""

from pipeline.core.files import new_folder
from pipeline.text.casing import build_usual_case
from stages.common import DATA, Params, run


def main(params: Params) -> None:
    with new_folder(DATA / "casing") as out:
        build_usual_case(DATA / "annotate", DATA / "split", out)


if __name__ == "__main__":
    run(main)
