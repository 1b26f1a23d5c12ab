"""The pretrained resources that the tests use. Run this module to fetch them; the tests download nothing."""

import shutil

from pipeline.language.text.spacy_model import require_model
from pipeline.reading.backbones.resnet_weights import fetch_weights
from pipeline.reading.backbones.settings import FeatureSettings

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
SPACY_MODEL = "en_core_web_md"
RESNET18 = "hf:timm/resnet18.a1_in1k"

if __name__ == "__main__":
    require_model(SPACY_MODEL)
    fetch_weights(FeatureSettings(weights=RESNET18))
