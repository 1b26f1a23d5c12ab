"""Small corpora for tests."""

import json
from random import Random

from PIL import Image

from pipeline.corpus.ingest import CorpusSettings, ingest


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


def ingested(folder, articles, **settings):
    source = write_corpus(folder / "source", articles)
    ingest(CorpusSettings(path=str(source), **settings), folder / "corpus", workers=1)
    return folder / "corpus"
