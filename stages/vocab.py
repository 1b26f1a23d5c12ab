"""Fit the word vocabulary on the training split, and encode the corpus as templates."""

from pipeline.learning.vocab.fitting import VocabSettings, build_vocab
from stages.common import Params, resumable_output, run
from stages.folders import DATA


def main(params: Params) -> None:
    settings, inputs = params.section("vocab", VocabSettings), (DATA / "annotate", DATA / "split")
    with resumable_output(DATA / "vocab", params.fingerprint("vocab"), settings, *inputs) as out:
        build_vocab(*inputs, out, settings)


if __name__ == "__main__":
    run(main)
