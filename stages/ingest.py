"""Read the user's corpus into tables."""

from pipeline.reading.corpus.ingest import ingest
from pipeline.reading.corpus.settings import CorpusSettings
from stages.common import Params, resumable_output, run
from stages.folders import DATA


def main(params: Params) -> None:
    settings = params.section("corpus", CorpusSettings)
    with resumable_output(DATA / "ingest", params.fingerprint("ingest"), settings) as out:
        ingest(settings, out, params.runtime.workers)


if __name__ == "__main__":
    run(main)
