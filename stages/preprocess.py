"""Clean and truncate the text."""

from pipeline.learning.pieces.preprocess import PreprocessSettings, preprocess
from stages.common import DATA, Params, resumable_output, run


def main(params: Params) -> None:
    settings = params.section("preprocess", PreprocessSettings)
    with resumable_output(
        DATA / "preprocess", settings, DATA / "corpus" / "articles", DATA / "corpus" / "photos"
    ) as out:
        preprocess(DATA / "corpus", out, settings, params.runtime.workers)


if __name__ == "__main__":
    run(main)
