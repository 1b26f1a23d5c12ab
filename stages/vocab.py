"""Fit the word vocabulary on the training split, and encode the corpus as templates."""

from pipeline.core.files import new_folder
from pipeline.text.vocab import VocabSettings, build_vocab
from stages.common import DATA, Params, run


def main(params: Params) -> None:
    with new_folder(DATA / "vocab") as out:
        build_vocab(DATA / "annotate", DATA / "split", out, params.section("vocab", VocabSettings))


if __name__ == "__main__":
    run(main)
