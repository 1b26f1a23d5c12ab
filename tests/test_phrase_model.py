"""The model of which phrases a caption will hold."""

from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.learning.shared.phrase_model import Lesson, PhraseModel, _shares, fit_phrase_model
from pipeline.learning.shared.phrases import Rarity
from pipeline.learning.shared.steering import Gain, is_malformed

PORTRAIT, VIEW = np.array([1, 0, 0.5], np.float32), np.array([0, 1, 0.5], np.float32)


def story(number):
    person, place = f"P{number:03d}", f"T{number:03d}"
    names = [{"start": 4, "end": 8, "label": "PERSON"}, {"start": 13, "end": 17, "label": "GPE"}]
    sentences = [{"text": f"Now {person} saw {place} at noon{number}.", "entities": names}]
    return person, place, {"headline": {"text": "", "entities": []}, "sentences": sentences}


def test_it_learns_from_the_photo_which_kind_of_name_to_expect_even_for_new_names(tmp_path):
    cases = []
    for number in range(80):
        person, place, article = story(number)
        cases.append(
            Lesson(person, article, PORTRAIT) if Random(number).random() < 0.5 else Lesson(place, article, VIEW)
        )
    fit_phrase_model(lambda: iter(cases), tmp_path, seed=1)
    person, place, article = story(999)
    portrait, view = (PhraseModel(tmp_path).gain(article, photo) for photo in (PORTRAIT, VIEW))
    assert portrait(person, True) > 3 * max(portrait(place, True), portrait("noon999", True))
    assert view(place, True) > 3 * view(person, True)
    assert portrait(person[:3], False) > portrait("xyz", False) == 0


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=9, unique=True), st.integers(0, 2))
def test_the_running_sums_give_the_weighted_overlap(words, repeats):
    rarity, expected = Rarity(50, {"a": 9, "a b": 3}, {}), {"a": 0.3, "b": 0.1, "a b": 0.2}
    text = words + ["c"] * repeats  # a repeat adds to the norm alone
    plain = sum(share * expected.get(phrase, 0) for phrase, share in _shares(text, rarity).items())
    assert Gain(expected, rarity, usual_words=len(text))(" ".join(text), True) == pytest.approx(plain)


@pytest.mark.parametrize("text", ["A view of the", "The fort (left", 'The "Fram', "The fort . .", "Rome,"])
def test_a_caption_may_not_end_malformed(text):
    assert is_malformed(text, True) and not is_malformed("The “Fram” (left), off the U.S. coast.", True)
