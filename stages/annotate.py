"""Find sentences and entities."""

from pipeline.language.text.annotate import AnnotateSettings, annotate
from stages.common import Params, resumable_output, run
from stages.folders import DATA


def main(params: Params) -> None:
    settings, runtime = params.section("annotate", AnnotateSettings), params.runtime
    inputs = (DATA / "corpus" / "articles", DATA / "corpus" / "photos")
    with resumable_output(DATA / "annotate", params.fingerprint("annotate"), settings, *inputs) as out:
        annotate(DATA / "corpus", out, settings, runtime.workers, runtime.cluster())


if __name__ == "__main__":
    run(main)
