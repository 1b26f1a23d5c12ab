"""Small corpora for tests."""

import io
import json
from random import Random

from PIL import Image

from pipeline.core.files import new_folder
from pipeline.core.records import ARTICLES, PHOTOS
from pipeline.core.settings import Runtime
from pipeline.core.tables import Table
from pipeline.reading.corpus.fetch_missing import crawl
from pipeline.reading.corpus.ingest import ingest
from pipeline.reading.corpus.settings import CorpusSettings
from pipeline.reading.crawler.settings import CrawlSettings


def noise(seed, size=(40, 32)):
    return Image.frombytes("RGB", size, Random(seed).randbytes(3 * size[0] * size[1]))


def article(number, **changes):
    images = [{"file": f"{number}.png", "caption": f"Caption {number}"}]
    return {"id": f"a{number}", "headline": f"Head {number}", "body": f"Body {number}.", "images": images, **changes}


def write_corpus(folder, articles):
    """Each listed .png is made, with pixels that depend on its name."""
    folder.mkdir(parents=True, exist_ok=True)
    for entry in articles:
        for image in entry["images"]:
            if image.get("file", "").endswith(".png"):
                noise(image["file"]).save(folder / image["file"])
    (folder / "articles.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in articles), encoding="utf-8")
    return folder


def built(source, work, crawling=None, runtime=None, **settings):
    """Runs `ingest` and `crawl`, and returns the corpus's folder."""
    with new_folder(work / "ingest") as out:
        ingest(CorpusSettings(path=str(source), **settings), out, workers=1)
    with new_folder(work / "corpus") as out:
        machine = Runtime(**{"requests_per_second": 1000, **(runtime or {})})
        crawl(work / "ingest", out, CrawlSettings(**crawling or {}), machine, work / "cache")
    return work / "corpus"


def ingested(folder, articles, **settings):
    return built(write_corpus(folder / "source", articles), folder, **settings)


def rows(corpus):
    return list(Table(corpus / "articles", ARTICLES).rows()), list(Table(corpus / "photos", PHOTOS).rows())


def jpeg(seed):
    file = io.BytesIO()
    noise(seed).save(file, "JPEG")
    return file.getvalue()
