"""Fit BPE on the training split, and encode the corpus."""

from pipeline.learning.pieces.bpe import BpeSettings, build_bpe
from stages.common import Params, resumable_output, run
from stages.folders import DATA


def main(params: Params) -> None:
    settings, inputs = params.section("bpe", BpeSettings), (DATA / "preprocess", DATA / "split")
    with resumable_output(DATA / "bpe", params.fingerprint("bpe"), settings, *inputs) as out:
        build_bpe(*inputs, out, settings)


if __name__ == "__main__":
    run(main)
