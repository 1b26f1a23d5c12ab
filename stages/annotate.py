"""Find sentences and entities."""

from pipeline.core.files import new_folder
from pipeline.text.annotate import AnnotateSettings, annotate
from stages.common import DATA, Params, run


def main(params: Params) -> None:
    with new_folder(DATA / "annotate") as out:
        annotate(DATA / "corpus", out, params.section("annotate", AnnotateSettings), params.runtime.workers)


if __name__ == "__main__":
    run(main)
