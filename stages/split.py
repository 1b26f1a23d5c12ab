"""Assign each photo to train, val or test."""

from pipeline.core.files import new_folder
from pipeline.reading.corpus.split import SplitSettings, split_corpus
from stages.common import Params, run
from stages.folders import DATA


def main(params: Params) -> None:
    with new_folder(DATA / "split") as out:
        split_corpus(DATA / "corpus", out, params.section("split", SplitSettings))


if __name__ == "__main__":
    run(main)
