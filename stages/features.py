"""Cache one backbone's features of every photo."""

from pipeline.core.devices import keep_freed_memory
from pipeline.learning.features.computing import extract_features
from pipeline.reading.backbones.settings import FeatureSettings
from stages.common import Params, resumable_output, run
from stages.folders import DATA


def main(params: Params, name: str) -> None:
    keep_freed_memory()
    settings = FeatureSettings.parse(params.entry("features", name), f"features.{name}")
    images = DATA / "corpus" / "images"
    with resumable_output(DATA / "features" / name, params.fingerprint("features", name), settings, images) as out:
        extract_features(images, out, settings, params.runtime)


if __name__ == "__main__":
    run(main)
