"""The Transformer's copy head."""

from itertools import islice

import pytest
import torch

from benchmarks.copying import Unstored, name_words, stories
from pipeline.language.text.tokens import END, PAD, START
from pipeline.models.transformer.copying import CopyHead, runs_ending_at
from pipeline.models.transformer.settings import TransformerSettings, TransformerSystem
from tests.test_transformer import batch, paper, tiny


@torch.no_grad()
def test_a_begun_name_is_finished_as_the_article_has_it_and_padding_is_never_pointed_at():
    head, article = CopyHead(4), torch.tensor([[9, 6, 8, 5, 6, 7, PAD, PAD]])
    nothing = torch.zeros(1, 1, 4)
    written = runs_ending_at(torch.tensor([[START, 5, 6]]))[:, -1:]
    places = head.places(article, torch.zeros(1, 8, 4))
    chances = head(nothing, torch.full((1, 1, 12), -50.0), written, places)[0, 0].exp()
    assert chances.sum() == pytest.approx(1) and chances[PAD] < 1e-9
    assert chances[7] / chances[8] == pytest.approx(chances[8] / chances[9]) == pytest.approx(torch.e**2)


@pytest.mark.parametrize("name", ["multimodal", "transformer_text"])
@torch.no_grad()
def test_beams_score_as_training_does_whatever_their_company(name):
    network, photos = tiny(name, copy_head=True, label_smoothing=0.0), torch.rand(2, 1, 12)
    articles, caption = [[5, 6, 7, 8, 9], [10, 11, 12]], [10, 11, 12, 20]
    alone = network(batch(articles[1:], [caption], photos[1:]))
    first = network(batch(articles[:1], [[5]], photos[:1]))
    torch.testing.assert_close(network(batch(articles, [[5], caption], photos)), first + alone)

    stepper = network.stepper(batch(articles, [[], []], photos).article, photos)
    total = stepper.step(torch.tensor([START, START]))[1, 10]
    stepper.select(torch.tensor([0, 1]), torch.tensor([0, 0, 1, 1]))
    total += stepper.step(torch.tensor([5, 6, 13, 10]))[3, 11]
    stepper.select(torch.tensor([1]), torch.tensor([3, 2]))
    for latest, wanted in [(11, 12), (12, 20), (20, END)]:
        total += stepper.step(torch.tensor([latest, 4]))[0, wanted]
    torch.testing.assert_close(-total, alone)


def test_it_soon_spells_names_that_it_never_saw():
    sizes = {"width": 32, "heads": 2, "feed_forward": 32, "encoder_layers": 1, "decoder_layers": 1, "norm": "pre"}
    settings = TransformerSettings(family="transformer", photos=["scenes"], copy_head=True, dropout=0.0, **sizes)
    training_words, test_words = name_words()
    training, test = stories(training_words, 0), list(islice(stories(test_words, 1), 30))
    torch.manual_seed(0)
    model = Unstored(settings, list(islice(training, 300)))
    optimiser = model.optimiser()
    optimiser.param_groups[0]["lr"] = 0.01
    for _ in range(200):
        optimiser.zero_grad()
        model.network(model.collate(model.examples(list(islice(training, 16))))).backward()
        optimiser.step()
    model.network.eval()
    captions = model.caption(model.examples(test), TransformerSystem(model="", max_pieces=20))
    assert sum(any(name in text for name in story.people) for story, text in zip(test, captions, strict=True)) >= 15


def test_a_model_that_reads_no_article_cannot_copy():
    with pytest.raises(ValueError, match="nothing to copy"):
        paper("transformer_image", copy_head=True)
