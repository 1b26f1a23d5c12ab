"""Clean and truncate the text."""

from pipeline.learning.pieces.preprocess import PreprocessSettings, preprocess
from stages.common import Params, resumable_output, run
from stages.folders import DATA


def main(params: Params) -> None:
    settings = params.section("preprocess", PreprocessSettings)
    inputs = (DATA / "corpus" / "articles", DATA / "corpus" / "photos")
    with resumable_output(DATA / "preprocess", params.fingerprint("preprocess"), settings, *inputs) as out:
        preprocess(DATA / "corpus", out, settings, params.runtime.workers)


if __name__ == "__main__":
    run(main)
