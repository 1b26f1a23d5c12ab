"""Fetch the text and photos that the source lacks, and write the finished corpus."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.core.files import new_folder
from pipeline.reading.corpus.fetch_missing import crawl
from pipeline.reading.corpus.settings import CorpusSettings
from pipeline.reading.corpus.source import SYNTHETIC_MARK
from pipeline.reading.crawler.settings import CrawlSettings
from pipeline.reading.demo.archive import SITE_FOLDER, serve
from stages.common import Params, run
from stages.folders import DATA, resumable_state


def main(params: Params) -> None:
    settings, runtime = params.section("crawl", CrawlSettings), params.runtime
    folder = Path(params.section("corpus", CorpusSettings).path)
    with new_folder(DATA / "corpus") as out:
        if not ((folder / SYNTHETIC_MARK).exists() and (folder / SITE_FOLDER).is_dir()):
            crawl(DATA / "ingest", out, settings, runtime, resumable_state() / "crawl")
            return
        # The demo's own server needs no proxy and no politeness, and its pages change with the demo's seed.
        os.environ["no_proxy"] = "127.0.0.1"
        with serve(folder / SITE_FOLDER) as prefix, TemporaryDirectory() as cache:
            unthrottled = runtime.model_copy(update={"requests_per_second": 1e6, "connections": 2})
            crawl(DATA / "ingest", out, settings.model_copy(update={"prefix": prefix}), unthrottled, Path(cache))


if __name__ == "__main__":
    run(main)
