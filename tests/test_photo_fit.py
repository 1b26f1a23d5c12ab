"""The scores that notice the photo."""

import io

import pytest
import torch
from PIL import Image

from pipeline.core.records import IMAGES
from pipeline.core.tables import Table
from pipeline.scoring.judges import same_meaning
from pipeline.scoring.photo_scores import own_photo, shared_words, wrong_person
from tests.test_encoders import encoder
from tests.test_presets import predictions, read_json
from tests.vision_models import tiny_bert

REFERENCES = ["A red train leaves.", "A chess board waits.", "A lone tree."]


def test_a_person_is_wrong_if_the_reference_has_no_word_of_the_name():
    def row(*names):
        return {"reference": "Ann de Lee in Rome.", "names": [{"text": text, "label": label} for text, label in names]}

    rows = [row(("Mrs LEE", "PERSON")), row(("Bo de Wit", "PERSON"), ("Ann", "PERSON")), row(("Oslo", "GPE")), row()]
    assert wrong_person(rows).values == {"wrong_person": 25}


@pytest.mark.parametrize(
    ("captions", "expected"),
    [(["The train", "The board", ""], 100), (["The board", "The train", ""], 0), (["A train"] * 3, 50)],
)
def test_own_photo_compares_the_photos_of_one_article(captions, expected):
    rows = [
        {"article_id": article, "caption": caption, "reference": reference}
        for article, caption, reference in zip("aab", captions, REFERENCES, strict=True)
    ]
    assert own_photo(rows, shared_words).values == {"own_photo": expected}
    assert "own_photo" in own_photo(rows[1:], shared_words).absent


def test_a_sentence_encoder_ignores_padding(tmp_path):
    fit = same_meaning(
        tiny_bert(tmp_path), ["A lone tree.", "A far longer caption than any of the references is."], REFERENCES
    )
    assert fit(0, 2) == pytest.approx(1, abs=1e-5) and fit(0, 0) < 0.999


def test_the_image_text_score_is_clipscores_formula(vision):
    rows, images = predictions(vision, "icecap"), Table(vision.data / "corpus" / "images", IMAGES)
    model = encoder(vision.params["evaluate"]["image_text_model"], int8=True)  # as the judge is
    photos = model([Image.open(io.BytesIO(images[row["photo_id"]]["jpeg"])) for row in rows])[:, 0]
    cosines = torch.cosine_similarity(photos, model.embed_texts([row["caption"] for row in rows]))
    saved = read_json(vision.folder / "results" / "icecap" / "scores.json")["scores"]["image_text_score"]
    assert saved == pytest.approx(250 * cosines.clamp(min=0).mean().item(), abs=1e-3) and saved > 0
