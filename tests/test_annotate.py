import pytest

from pipeline.core.errors import NewscapError
from pipeline.language.text import spacy_model
from pipeline.language.text.annotate import annotate_articles, annotate_passages
from pipeline.language.text.casing import ArticleCase, usual_case
from tests.resources import SPACY_MODEL


def annotated(body, headline=""):
    return annotate_articles([{"article_id": "a", "headline": headline, "body": body}], SPACY_MODEL)[0]


def names(passage):
    return [(passage["text"][entity["start"] : entity["end"]], entity["label"]) for entity in passage["entities"]]


def test_sentences_and_entities():
    article = annotated("A subhead\n\nAngela Merkel's plane landed in\nParis. She met the United Nations.\n\n* * *")
    assert [sentence["text"] for sentence in article["sentences"]] == [
        "A subhead",
        "Angela Merkel's plane landed in Paris.",
        "She met the United Nations.",
    ]
    assert [names(sentence) for sentence in article["sentences"][1:]] == [
        [("Angela Merkel", "PERSON"), ("Paris", "GPE")],
        [("United Nations", "ORG")],
    ]


def test_names_are_found_in_capitals_and_keep_them():
    (passage,) = annotate_passages(["WOODROW WILSON ARRIVES IN FRANCE"], SPACY_MODEL)
    assert ("FRANCE", "GPE") in names(passage)


def test_an_endless_paragraph_loses_no_word():
    body = "The council met again in Boston. " * 400
    assert " ".join(sentence["text"] for sentence in annotated(body)["sentences"]).split() == body.split()


def test_articles_do_not_mix():
    bodies = ["One.\n\nTwo.", "", "Three."]
    rows = [{"article_id": body, "headline": "", "body": body} for body in bodies]
    texts = [[sentence["text"] for sentence in row["sentences"]] for row in annotate_articles(rows, SPACY_MODEL)]
    assert texts == [["One.", "Two."], [], ["Three."]]


def test_case_comes_from_the_article_then_the_training_text():
    article = annotated(
        "Zorblat spoke of a new plan and a new road. The mayor of New York met NATO and McCoy.", "Mayor Has A Plan"
    )
    usual = usual_case(["He flew to Paris with the mayor.", "A TITLE ABOUT THE ROAD"])
    lower = ["zorblat", "and", "mccoy", "of", "nato", "saw", "the", "new", "plan", "for", "new", "york", "in", "paris"]
    restored = " ".join(ArticleCase(article, usual).restore(lower))
    assert restored == "Zorblat and McCoy of NATO saw the new plan for New York in Paris"
    assert ArticleCase(article, usual).restore(["zorblat", "t", "paris"]) == ["Zorblat", "T", "Paris"]


def test_an_absent_model_is_installed_once_from_conda_forge(tmp_path, monkeypatch):
    commands = []

    def conda(command):
        commands.append(command)
        prefix = tmp_path / command[command.index("--prefix") + 1] / "site-packages" / "model"
        prefix.mkdir(parents=True)
        (prefix / "config.cfg").touch()
        return True

    monkeypatch.setenv("NEWSCAP_CACHE", str(tmp_path))
    monkeypatch.setattr(spacy_model.shutil, "which", lambda name: name if name == "mamba" else None)
    monkeypatch.setattr(spacy_model, "_succeeds", conda)
    first, second = (spacy_model.require_model("xx_core_web_sm") for _ in range(2))
    assert first == second and (tmp_path / first / "config.cfg").exists()
    assert [(command[0], command[-1]) for command in commands] == [("mamba", "spacy-model-xx_core_web_sm=3.8")]


def test_a_model_that_cannot_be_had_says_how_to_get_it(tmp_path, monkeypatch):
    commands = []
    monkeypatch.setenv("NEWSCAP_CACHE", str(tmp_path))
    monkeypatch.setattr(spacy_model.shutil, "which", lambda name: None)
    monkeypatch.setattr(spacy_model, "_succeeds", commands.append)
    with pytest.raises(NewscapError, match="python -m spacy download xx_core_web_sm"):
        spacy_model.require_model("xx_core_web_sm")
    assert [command[-3:] for command in commands] == [["spacy", "download", "xx_core_web_sm"]]
