from random import Random

import numpy as np
import pytest
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from pipeline.scoring import statistics
from pipeline.scoring.statistics import COLUMNS, by_article, intervals, metrics_of, paired_test
from pipeline.scoring.text_metrics import Pairs, score_pairs


def sentence(random, least=1):
    return " ".join(random.choices("abcd", k=random.randint(least, 12)))


@pytest.mark.parametrize("references_each", [1, 3])
def test_scores_and_their_parts_equal_pycocoevalcaps(references_each):
    random = Random(0)
    captions = [sentence(random, least=0) for _ in range(60)]
    references = [[sentence(random) for _ in range(references_each)] for _ in captions]
    found, wanted = ([set(random.sample("xyz", random.randint(0, 2))) for _ in captions] for _ in range(2))
    scores, parts = score_pairs(Pairs(captions, references), found, wanted)

    theirs = dict(enumerate(references)), {row: [caption] for row, caption in enumerate(captions)}
    expected = {f"bleu{n}": bleu for n, bleu in enumerate(Bleu(4).compute_score(*theirs, verbose=0)[0], start=1)}
    expected |= {"cider": Cider().compute_score(*theirs)[0], "rouge_l": Rouge().compute_score(*theirs)[0]}
    assert {key: scores.values[key] for key in expected} == pytest.approx(
        {key: 100 * value for key, value in expected.items()}, abs=1e-6
    )
    summed = metrics_of(parts.sum(axis=0)[None])
    assert summed == pytest.approx({key: scores.values[key] for key in summed}, abs=1e-6)


def system(random, difficulty, skill=0.0):
    """Three photos an article, whose scores move together: [articles, 1, COLUMNS]."""
    chance = np.repeat(np.clip(difficulty + skill + random.normal(0, 0.15, len(difficulty)), 0.05, 0.95), 3)
    columns = dict.fromkeys(COLUMNS, np.full(len(chance), 10.0)) | {"photos": np.ones(len(chance))}
    columns |= {name: random.binomial(10, chance) for name in COLUMNS if name.startswith(("matched", "names_right"))}
    columns |= {"cider": random.exponential(100 * chance), "rouge_l": 100 * random.beta(9 * chance, 9 - 9 * chance)}
    photos = np.stack(list(columns.values()), axis=1)[:, None]
    return by_article(photos, [str(photo // 3) for photo in range(len(chance))])


def test_two_equally_good_systems_are_told_apart_about_one_time_in_twenty(monkeypatch):
    monkeypatch.setattr(statistics, "RESAMPLES", 200)
    random, rejections, covered = np.random.default_rng(0), [], []
    for _ in range(1000):
        difficulty = random.uniform(0.3, 0.7, 40)
        own = system(random, difficulty)
        rejections.append([test["p"] <= 0.05 for test in paired_test(own, system(random, difficulty)).values()])
        low, high = intervals(own)["rouge_l"]
        covered.append(low <= 50 <= high)
    assert np.mean(rejections, axis=0) == pytest.approx([0.05] * 4, abs=0.02)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.03)


def test_a_better_system_is_told_apart_and_a_system_is_not_from_itself():
    random = np.random.default_rng(0)
    difficulty = random.uniform(0.2, 0.6, 200)
    better, worse = system(random, difficulty, skill=0.15), system(random, difficulty)
    for test in paired_test(better, worse).values():
        assert test["p"] < 0.01 and 0 < test["interval"][0] < test["difference"] < test["interval"][1]
    assert {test["p"] for test in paired_test(worse, np.tile(worse, (1, 3, 1))).values()} == {1}
    assert intervals(better[:1]) == paired_test(better[:1], worse[:1]) == {}
