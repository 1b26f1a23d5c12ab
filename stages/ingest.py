"""Read the user's corpus into tables."""

from pipeline.core.files import new_folder
from pipeline.corpus.ingest import ingest
from pipeline.corpus.settings import CorpusSettings
from stages.common import DATA, Params, run


def main(params: Params) -> None:
    with new_folder(DATA / "ingest") as out:
        ingest(params.section("corpus", CorpusSettings), out, params.runtime.workers)


if __name__ == "__main__":
    run(main)
