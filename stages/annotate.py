"""Find sentences and entities."""

from pipeline.language.text.annotate import AnnotateSettings, annotate
from stages.common import DATA, Params, resumable_output, run


def main(params: Params) -> None:
    settings, runtime = params.section("annotate", AnnotateSettings), params.runtime
    with resumable_output(DATA / "annotate", settings, DATA / "corpus" / "articles", DATA / "corpus" / "photos") as out:
        annotate(DATA / "corpus", out, settings, runtime.workers, runtime.cluster())


if __name__ == "__main__":
    run(main)
