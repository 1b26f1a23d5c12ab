import numpy as np
import pytest
import torch

from pipeline.core.records import SPLIT, split_items
from pipeline.core.tables import Table
from pipeline.learning.retrieval.coverage import sentence_recall
from pipeline.learning.retrieval.ranking import RANKING
from pipeline.learning.retrieval.vse import Pairs, Retriever, ranking_loss
from pipeline.learning.vocab.lexicon import ARTICLE_TEMPLATES, Lexicon


@pytest.fixture
def retriever(icecap):
    return Retriever.load(icecap.folder / "models" / "icecap" / "retriever", Lexicon(icecap.data / "vocab" / "lexicon"))


def test_equation_1_on_a_case_worked_by_hand():
    similarity, same = (
        torch.tensor([[0.9, 0.8, 0.75], [0.1, 0.5, 0.0], [0.0, 0.6, 0.9]]),
        torch.eye(3, dtype=torch.bool),
    )
    # Photo 0 violates the margin by 0.1 and 0.05; caption 1 by 0.5 and 0.3; caption 2 by 0.05.
    assert ranking_loss(similarity, same, 0.2, hardest=True).item() == pytest.approx(0.1 + 0.5 + 0.05)
    assert ranking_loss(similarity, same, 0.2, hardest=False).item() == pytest.approx(0.15 + 0.8 + 0.05)
    same[0, 1] = same[1, 0] = True
    assert ranking_loss(similarity, same, 0.2, hardest=True).item() == pytest.approx(0.05 + 0.3 + 0.05)


def test_the_schedule(retriever):
    seen = []
    for epoch in (1, 2, 15, 16):
        retriever.start_epoch(epoch)
        seen.append((retriever.network.hardest, round(retriever.learning_rate(0), 7)))
    assert seen == [(False, 2e-4), (True, 2e-4), (True, 2e-4), (True, 2e-5)]


def test_the_whole_ranking_is_stored_and_a_models_retriever_repeats_it(icecap, retriever):
    ranking = Table(icecap.data / "retrieve" / "vse" / "ranking", RANKING)
    articles, pairs = (
        Table(icecap.data / "vocab" / "articles", ARTICLE_TEMPLATES),
        Pairs(retriever.settings, icecap.data, 9),
    )
    for row in Table(icecap.data / "split", SPLIT).rows():
        sentences, order = articles[row["article_id"]]["tokens"], ranking[row["photo_id"]]["order"]
        assert sorted(order) == list(range(len(sentences)))
        if len(sentences) < 10:
            assert retriever.rank([pairs.photo(row["photo_id"])], sentences) == [order]


def test_a_tiny_batch_is_learnt_by_heart(icecap, retriever):
    pairs, items = Pairs(retriever.settings, icecap.data, 9), split_items(icecap.data / "split", "train")[:8]
    assert retriever.recall(items, pairs)["photo_to_caption"]["1"] < 100
    batch, optimiser = retriever.collate([pairs[item] for item in items]), retriever.optimiser()
    optimiser.param_groups[0]["lr"] = 0.01
    for step in range(120):
        retriever.start_epoch(1 + step // 60)
        optimiser.zero_grad()
        retriever.network(batch).backward()
        optimiser.step()
    assert [ranks["1"] for ranks in retriever.recall(items, pairs).values()] == [100, 100]
    assert retriever.rank([pairs[items[0]]["photo"]], [[30], pairs[items[0]]["tokens"].tolist()]) == [[1, 0]]


def test_a_collapsed_retriever_has_no_recall(icecap, retriever):
    pairs, items = Pairs(retriever.settings, icecap.data, 9), split_items(icecap.data / "split", "train")
    retriever.network.projection.weight.data.zero_()
    retriever.network.projection.bias.data.zero_()
    assert retriever.recall(items, pairs)["photo_to_caption"]["1"] == 0


def test_recall_of_names_and_words_on_a_case_worked_by_hand():
    names = [{"start": 0, "end": 3}, {"start": 17, "end": 21}]
    caption = {"text": "Ann sails to the Nile", "entities": names}
    sentences = [{"text": text} for text in ("Annie rows.", "Ann sails.", "It rains.", "ANN sleeps.")]
    recall = sentence_recall([(caption, sentences, [3, 2, 1, 0])])
    entities, words = recall["entities"], recall["informative_words"]
    assert (entities["retrieved"][:2], entities["first"][:2], entities["article"]) == ([50, 50], [0, 50], 50)
    np.testing.assert_allclose(entities["random"][:5], [25, 50 * 5 / 6, 50, 50, 50], atol=0.01)
    assert words["retrieved"][:3] == [33.33, 33.33, 66.67]
