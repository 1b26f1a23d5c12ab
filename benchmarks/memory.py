"""Each stage's peak memory and time on generated corpora of two sizes, with small models; and a huge GoodNews file.

The spaCy model is a rule that takes capitalised pairs for names. Time is the CPU's, summed over a stage's processes.
"""

import json
import resource
import subprocess
import sys
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
import spacy
import torchvision
from ruamel.yaml import YAML
from safetensors.torch import save_file

from benchmarks.generated import Writer, write_corpus
from benchmarks.measuring import arguments, finish

ROOT = Path(__file__).parents[1]
STAGES = [
    *("ingest", "crawl", "split", "preprocess", "bpe", "annotate", "casing", "vocab", "features imagenet"),
    *("retrieve vse", "plan", "train multimodal", "train icecap", "evaluate multimodal", "evaluate icecap", "report"),
]


def _write_params(folder: Path) -> None:
    """The demo's, made smaller still. The feature store is larger than `cache_mb` at 50,000 articles."""
    params = YAML(typ="safe").load(ROOT / "presets" / "demo.yaml")
    narrow = {"epochs": 1, "width": 16}
    params.update(demo={}, corpus={"path": "corpus"}, annotate={"model": "names"}, evaluate={"meteor": False})
    params.update(bpe={"pieces": 2000}, split={"val": 0.02, "test": 0.02}, runtime={"cache_mb": 128})
    params["vocab"].update(vectors="vectors.txt", min_count=100)
    params["features"]["imagenet"].update(weights="resnet", crop=33)
    params["retrieve"]["vse"].update(narrow)
    params["models"]["multimodal"].update(narrow, heads=1, feed_forward=16, decoder_layers=1, batch_tokens=16_384)
    params["models"]["icecap"].update(narrow, encoder_width=8, attention_width=8, batch_photos=128)
    for section in ("models", "systems"):
        params[section] = {name: params[section][name] for name in ("multimodal", "icecap")}
    YAML(typ="safe").dump(params, folder / "params.yaml")


def _write_resources(folder: Path, writer: Writer) -> None:
    names = spacy.blank("en")
    ruler: Any = names.add_pipe("entity_ruler")
    ruler.add_patterns([{"label": "PERSON", "pattern": [{"IS_TITLE": True}] * 2}])
    names.to_disk(folder / "names")
    save_file(torchvision.models.resnet18().state_dict(), folder / "resnet")
    vectors = np.random.default_rng(0).normal(size=(20_000, 16)).round(3)
    lines = (" ".join([word, *map(str, vector)]) for word, vector in zip(writer.words, vectors, strict=False))
    (folder / "vectors.txt").write_text("\n".join(lines), encoding="utf-8")


def _cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _measure(stage: str, folder: Path) -> dict[str, float]:
    name, *entry = stage.split()
    command = [sys.executable, "-m", f"stages.{name}", *entry]
    before, peak = _cpu_seconds(), 0
    with (folder / "log").open("w+") as log:
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"{stage} failed:\n{(folder / 'log').read_text()}")
    figures = {"peak_mb": round(peak / 1e6), "seconds": round(_cpu_seconds() - before, 1)}
    print(folder.name, stage, figures, flush=True)
    return figures


def _run_pipeline(folder: Path, articles: int) -> dict[str, dict[str, float]]:
    _write_resources(folder, write_corpus(folder / "corpus", articles))
    _write_params(folder)
    return {stage: _measure(stage, folder) for stage in STAGES}


def _read_goodnews(folder: Path, gigabytes: float) -> dict[str, float]:
    """Its photos are addresses, so every article is kept and none is fetched."""
    (corpus := folder / "corpus").mkdir(parents=True)
    urls = {}
    with (corpus / "captioning_dataset.json").open("w", encoding="utf-8") as file:
        for number, article in enumerate(cycle(Writer().articles(2000))):
            key, caption = f"{number:024x}", article["images"][0]["caption"]
            story = {"headline": {"main": article["headline"]}, "article": article["body"], "images": {"0": caption}}
            file.write(f'{"," if number else "{"}"{key}": {json.dumps(story)}')
            urls[key] = {"0": f"https://photos.example/{key}.jpg"}
            if file.tell() > gigabytes * 1e9:
                break
        file.write("}")
    (corpus / "img_urls.json").write_text(json.dumps(urls), encoding="utf-8")
    YAML(typ="safe").dump({"corpus": {"path": "corpus"}}, folder / "params.yaml")
    return {"articles": len(urls), **_measure("ingest", folder)}


def main() -> None:
    options = arguments(__doc__, small=5000, large=50_000, goodnews_gb=2.0)
    with TemporaryDirectory() as scratch:
        small, large = (_run_pipeline(Path(scratch, str(size)), size) for size in (options.small, options.large))
        goodnews = _read_goodnews(Path(scratch, "goodnews"), options.goodnews_gb)
    growth = {stage: large[stage]["seconds"] / small[stage]["seconds"] for stage in STAGES}
    totals = [sum(each["seconds"] for each in run.values()) for run in (small, large)]
    finish(
        peak_mb=max(each["peak_mb"] for run in (small, large) for each in run.values()),
        time_growth=totals[1] / totals[0],
        largest_growth_of_a_stage=max(growth.values()),
        goodnews=goodnews,
    )


if __name__ == "__main__":
    main()
