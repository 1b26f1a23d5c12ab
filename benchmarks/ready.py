"""The ready captioner on a story with five photos, against the same steps in plain float32 `transformers`.

The plain side calls `generate` once for each question. A third side shows what sharing and batching give without int8.
`--photos FOLDER --story FILE` takes your own, and the default is five generated pictures.
"""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import torch
from PIL import Image

from benchmarks.generated import photo
from benchmarks.measuring import arguments, finish, require, timed
from pipeline.core.settings import Runtime
from pipeline.desk.captioner import Captioner
from pipeline.desk.intake import PhotoSource
from pipeline.desk.opening import open_entry
from pipeline.models.ready.describer import Describer
from pipeline.models.ready.model import Ready
from pipeline.reading.photos.folders import list_photos

PHOTOS = 5
STORY = """Volunteers clear the river after the flood

Some 200 volunteers cleared branches and mud from the river bank on Saturday, a week after the flood.
Mayor Ann Lee thanked the rescue crews, who brought boats, pumps and a crane to the old stone bridge.
Children filled sandbags in the school yard, and a bakery handed out bread and coffee from a tent.
Engineers will inspect the bridge, the dam and the water gauge before the road opens to traffic again.
"""


def _load(precision: str, is_plain: bool) -> Captioner:
    loaded = open_entry({"family": "ready", "precision": precision}, {}, Runtime(device="cpu"))
    model = loaded.model
    assert isinstance(model, Ready)
    if is_plain:
        model.describer = Describer(model.describer.network, model.describer.template, model.describer.parameters)
    return Captioner(loaded)


def _measure(load: Callable[[], Captioner], photos: list[PhotoSource], story: object) -> tuple[float, float, list[str]]:
    """Seconds by the clock and of processor time, and the captions. Loading and a first photo are not counted."""
    captioner = load()
    captioner.caption(Image.new("RGB", (64, 64)), "It rained.")
    started = time.process_time()
    seconds, captions = timed(lambda: captioner.caption_batch([(each, story) for each in photos]))
    return seconds, time.process_time() - started, list(map(str, captions))


def main() -> None:
    given = arguments(__doc__, photos="", story="")
    story = Path(given.story) if given.story else STORY
    photos: list[PhotoSource]
    if given.photos:
        photos = [file.read_bytes() for file in list_photos(Path(given.photos)).photos[:PHOTOS]]
    else:
        photos = [photo(number, (1024, 683)) for number in range(PHOTOS)]
    plain, plain_cpu, plain_captions = _measure(lambda: _load("32-true", is_plain=True), photos, story)
    _, shared_cpu, shared_captions = _measure(lambda: _load("32-true", is_plain=False), photos, story)
    ours, ours_cpu, captions = _measure(lambda: _load("auto", is_plain=False), photos, story)
    require(shared_captions == plain_captions, "sharing a photo's cache changed a caption")
    finish(
        threads=torch.get_num_threads(),
        plain_seconds_a_photo=plain / len(photos),
        seconds_a_photo=ours / len(photos),
        processor_seconds_a_photo=ours_cpu / len(photos),
        ratio=plain / ours,
        processor_ratio=plain_cpu / ours_cpu,
        processor_ratio_without_int8=plain_cpu / shared_cpu,
        same_captions_in_int8=mean(map(str.__eq__, captions, plain_captions)),
    )


if __name__ == "__main__":
    main()
