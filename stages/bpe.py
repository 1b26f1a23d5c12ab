"""Fit BPE on the training split, and encode the corpus."""

from pipeline.core.files import new_folder
from pipeline.text.bpe import BpeSettings, build_bpe
from stages.common import DATA, Params, run


def main(params: Params) -> None:
    with new_folder(DATA / "bpe") as out:
        build_bpe(DATA / "preprocess", DATA / "split", out, params.section("bpe", BpeSettings))


if __name__ == "__main__":
    run(main)
