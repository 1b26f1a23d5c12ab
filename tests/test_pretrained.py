"""The `pretrained` family, with tiny T5 and BART models."""

import pytest
import torch
import transformers

from pipeline.core.records import split_items
from pipeline.core.settings import Runtime
from pipeline.language.names.salience import salient_names
from pipeline.language.text.annotate import annotate_articles
from pipeline.language.text.casing import ArticleCase
from pipeline.learning.decoding.search import Hypothesis, Search
from pipeline.learning.family.cases import StoredCases
from pipeline.learning.family.examples import TrainingExamples
from pipeline.learning.shared.gist import sentence_numbers
from pipeline.models import load_model, parse_model
from pipeline.models.pretrained.language_model import LanguageModel, LanguageStepper
from tests.resources import SPACY_MODEL

BEAM = {"phrase_weight": 0.0, "grounded": False, "beam": 3}


def annotated(body, headline=""):
    return annotate_articles([{"article_id": "a", "headline": headline, "body": body}], SPACY_MODEL)[0]


@pytest.fixture(params=["pretrained", "bart"])
def model(request, finetune):
    return load_model(finetune.folder / "models" / request.param, Runtime(device="cpu"))


def examples(model, finetune, count):
    corpus = TrainingExamples(model, finetune.data, 9)
    return [corpus[item] for item in split_items(finetune.data / "split", "train")[:count]]


def test_random_sentences_are_others_than_the_first_with_or_without_a_retriever(model, finetune):
    items = split_items(finetune.data / "split", "train")

    def order(sentences):
        cases = StoredCases(model.settings.inputs, finetune.data, model.folder, 9, False, sentences)
        return [sentence_numbers(cases[item], model.settings.retriever) for item in items]

    assert order("first") == list(map(sorted, order("random"))) != order("random")


def test_captions_that_differ_only_by_photo_are_learnt_with_case_and_punctuation(model):
    article, captions = annotated("Ann Lee spoke in Rome."), ["Bo Li, in Rome.", "Rome (again)!"]
    photos = torch.randn(2, 512, generator=torch.Generator().manual_seed(0)).numpy()
    taught = [model.example_from(article, [1], photo, caption) for photo, caption in zip(photos, captions, strict=True)]
    optimiser, batch = model.optimiser(), model.collate(taught)
    optimiser.param_groups[0]["lr"] = 0.01
    for _ in range(150):
        optimiser.zero_grad()
        model.network(batch).backward()
        optimiser.step()
    assert model.caption(taught, model.System(model="", **BEAM)) == captions


@torch.no_grad()
def test_padding_and_company_change_nothing(model, finetune):
    batch = [
        *examples(model, finetune, 3),
        model.example_from(annotated("Short."), [1], examples(model, finetune, 1)[0].photo, "A"),
    ]
    alone = sum(model.network(model.collate([example])) for example in batch)
    torch.testing.assert_close(model.network(model.collate(batch)), alone, rtol=1e-4, atol=0)
    for system in (model.System(model="", **BEAM), model.System(model="", beam=2, max_pieces=8, phrase_weight=70.0)):
        assert model.caption(batch, system) == [model.caption([example], system)[0] for example in batch]


@torch.no_grad()
def test_stepping_with_the_cache_gives_the_training_loss(model, finetune):
    (example,) = examples(model, finetune, 1)
    batch = model.collate([example])
    stepper, total, latest = LanguageStepper(model.language, *model.network.encode(batch.tensors)), 0, 0
    for token in example.caption:
        total -= stepper.step(torch.tensor([latest]))[0, token]
        latest = token
    torch.testing.assert_close(total, model.network(batch), rtol=1e-4, atol=0)


def test_it_credits_the_photo_to_nobody(model, finetune, monkeypatch):
    written = ["Photo by Ann Lee", "A fair in Rome. Photo by Ann Lee. It opens at noon. It rains."]
    monkeypatch.setattr(Search, "ranked", lambda *_: [[Hypothesis([0], 0), Hypothesis([1], 0)]])
    monkeypatch.setattr(model.language, "decode", lambda tokens: written[tokens[0]])
    system = model.System(model="any", grounded=False)
    assert model.caption(examples(model, finetune, 1), system) == ["A fair in Rome."]


def test_the_folder_holds_the_weights_that_were_learnt(model):
    before, after = LanguageModel(model.settings.language_model).network, model.language.network
    changed = {name for name, value in before.state_dict().items() if not value.equal(after.state_dict()[name])}
    assert changed and any("shared" in name for name in changed) != model.settings.freeze_embeddings


def test_it_reads_headline_names_lead_and_then_the_ranked_sentences(model):
    article = annotated("Ann Lee ran. Bo sat. It hailed </s> here. Cats slept.", "BIG NEWS")
    example = model.example_from(article, [3, 1, 4, 2], None, "")
    text = model.language.decode(example.source[len(model.language.source_opening) : -1])
    assert text.startswith("Title: Big News Names: ") and "Ann Lee Text:" in text and "</s>" not in text
    assert text.index("Ann Lee ran.") < text.index("It hailed") < text.index("Cats slept.")


def test_a_long_caption_is_cut_after_a_sentence_or_left_without_an_end(model):
    article, language = annotated("Text."), model.language
    assert model.example_from(article, [1], None, "Dr. Lee. " + "More words. " * 99).caption[-1] == language.end
    assert language.end not in model.example_from(article, [1], None, "word " * 200).caption


def test_a_surname_counts_for_the_full_name():
    body = "It rained in Paris. Paris was wet. Angela Merkel came. Then Merkel spoke, and Merkel left on Monday."
    assert salient_names(annotated(body), 5) == ["Angela Merkel", "Paris"]


def test_capitals_are_calmed_from_the_article_and_acronyms_kept():
    case = ArticleCase(annotated("They saw the old mill of Ann McBride."), {"in": "in"})
    assert (
        case.calm("MCBRIDE'S OLD MILL IN ELMFORD. Seen from NATO HQ.")
        == "McBride's old mill in Elmford. Seen from NATO HQ."
    )


def test_a_language_model_that_cannot_be_used_says_why(finetune, tmp_path):
    entry = finetune.params["models"]["bart"]
    with pytest.raises(ValueError, match="write hf:google/flan-t5-small"):
        parse_model({**entry, "language_model": "google/flan-t5-small"}, "")[1].check_files()
    family, settings = parse_model({**entry, "input_tokens": 500}, "")
    with pytest.raises(ValueError, match="reads 200 tokens at most"):
        family(settings, finetune.folder / "models" / "bart")
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(ValueError, match="does not hold a text encoder-decoder"):
        LanguageModel(tmp_path)


@pytest.mark.parametrize("kind", ["Bart", "Pegasus"])
def test_tokens_are_embedded_as_the_encoder_itself_would(finetune, kind):
    language = LanguageModel(finetune.params["models"]["bart"]["language_model"])
    sizes = {"vocab_size": 50, "d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "scale_embedding": True}
    language.network = transformers.AutoModelForSeq2SeqLM.from_config(getattr(transformers, f"{kind}Config")(**sizes))
    encoder, tokens = language.network.eval().get_encoder(), torch.tensor([[5, 6, 7]])
    torch.testing.assert_close(encoder(inputs_embeds=language.embed(tokens))[0], encoder(tokens)[0])
