"""Cache one backbone's features of every photo."""

from pipeline.core.files import new_folder
from pipeline.vision.features import extract_features
from pipeline.vision.settings import FeatureSettings
from stages.common import DATA, Params, run


def main(params: Params, name: str) -> None:
    settings = FeatureSettings.parse(params.entry("features", name), f"features.{name}")
    with new_folder(DATA / "features" / name) as out:
        extract_features(DATA / "corpus" / "images", out, settings, params.runtime)


if __name__ == "__main__":
    run(main)
