"""Clean and truncate the text."""

from pipeline.core.files import new_folder
from pipeline.text.preprocess import PreprocessSettings, preprocess
from stages.common import DATA, Params, run


def main(params: Params) -> None:
    with new_folder(DATA / "preprocess") as out:
        preprocess(DATA / "corpus", out, params.section("preprocess", PreprocessSettings), params.runtime.workers)


if __name__ == "__main__":
    run(main)
