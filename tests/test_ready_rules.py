"""What the ready captioner makes of a model's answers."""

from functools import partial

import pytest
from PIL import Image

from pipeline.core.story import Facts, Story
from pipeline.language.text.annotate import annotate_articles
from pipeline.models.ready.composing import UNSURE, Answers, Assignment, compose
from pipeline.models.ready.drafts import first_clause
from pipeline.models.ready.lead_in import lead_in
from pipeline.models.ready.naming import name_in_photo, story_subject
from pipeline.models.ready.settings import ReadySystem
from pipeline.models.ready.terms import story_terms
from tests.resources import SPACY_MODEL

FAIR = Story(
    "Fair opens | City News 🎉",
    "The fair opened at City Hall. Tom Brandt and Ruth Okafor spoke at the fair. It has a rain gauge.",
)
PROFILE = Story("Ruth Okafor retires", "Ruth Okafor taught for 30 years. Okafor said she will miss her pupils.")
ARREST = Story("Tom Brandt charged with fraud", "Tom Brandt was charged on Monday. Brandt said he is innocent.")
ONCE = Story("A life in code", "Ruth Okafor, a scientist, wrote a compiler. She taught, and her work lives on.")
PRIZE = Story("Teacher wins award", "The award was given on Monday.")
WOMAN, MAN = "A woman is smiling at the camera.", "A man is smiling at the camera."


def annotated(story):
    return annotate_articles([{"article_id": "", "headline": story.headline, "body": story.body}], SPACY_MODEL)[0]


def draft(story, *answers, reading="", people=(), **settings):
    prompted, *unprompted = answers if len(answers) == 3 else answers * 3
    job = Assignment(Image.new("RGB", (1, 1)), Facts(people), story, annotated(story))
    system = ReadySystem(model="ready", **settings)
    return compose(job, Answers(prompted, unprompted, reading), partial(max, key=len), system)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("The photo shows a group of people sitting in a hall, likely a court.", "People sit in a hall"),
        ('An elderly man is holding a sign that says "MADE IN USA".', "A man holds a sign"),
        ("Seven people are standing in a line.", "People stand in a line"),
        ("Man holding a tall, narrow tube in his hand.", "A man holds a tall, narrow tube"),
        ("Water is flowing over a dam.", "Water flows over a dam"),
        ("I'm sorry, I cannot identify people.", ""),
        ("", ""),
    ],
)
def test_only_an_answers_first_clause_is_kept(answer, expected):
    assert first_clause(answer) == expected


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (["A dog sits on a bench with a hat.", "A dog sits on a bench.", "A dog sits."], "A dog sits on a bench."),
        (
            ["A man holds a rain gauge.", "A man holds a tube.", "A man stands."],
            "A man holds a rain gauge.",
        ),
        (
            ["A scientist holds a large tube.", "A man holds a tube.", "A woman holds a tube."],
            "A person holds a large tube.",
        ),
        (["People are walking to Hall of City."], "People walk."),
        (["People march in Boston."], "People march."),
        (["People march past City Hall."], "People march past City Hall."),
        (["People march past City Hall.", "People march.", "People march."], "People march."),
        (["Barack Obama is waving a flag."], "A person waves a flag."),
        (["Tom Brandt is waving a flag."], "A person waves a flag."),
    ],
)
def test_a_detail_needs_a_second_witness(answers, expected):
    assert draft(FAIR, *answers).alt_text == expected


def test_an_accusation_is_never_printed_on_the_models_word():
    result = draft(FAIR, "A man is punching a woman.")
    assert result.caption == "Fair opens: City News — A person is pictured." and result.warnings == [UNSURE]


@pytest.mark.parametrize(
    ("story", "answer", "options", "expected"),
    [
        (PROFILE, WOMAN, {}, "Ruth Okafor retires — Ruth Okafor smiles at the camera."),
        (PROFILE, MAN, {}, "A person smiles at the camera."),
        (PROFILE, WOMAN, {"name_people": False}, "A woman smiles at the camera."),
        (PROFILE, WOMAN, {"people": ("Ann Lee",)}, "Ann Lee smiles at the camera."),
        (PROFILE, "Two women are waving.", {}, "Ruth Okafor retires — Two women wave."),
        (ONCE, WOMAN, {}, "A life in code — Ruth Okafor smiles at the camera."),
        (PRIZE, MAN, {}, "A man smiles at the camera."),
        (ARREST, MAN, {}, "A man smiles at the camera."),
        (FAIR, WOMAN, {"lead_in": False}, "A woman smiles at the camera."),
        (FAIR, WOMAN, {"reading": "Ruth Okafor.", "lead_in": False}, "Ruth Okafor smiles at the camera."),
        (FAIR, WOMAN, {"reading": "Jane Doe.", "lead_in": False}, "A woman smiles at the camera."),
        (FAIR, "Two men are waving.", {"reading": "Tom Brandt.", "lead_in": False}, "Two men wave."),
    ],
)
def test_someone_is_named_only_on_strong_evidence(story, answer, options, expected):
    result = draft(story, answer, **options)
    assert result.caption == expected
    assert result.read_in_photo == (["Ruth Okafor"] if options.get("reading") == "Ruth Okafor." else [])


def test_terms_are_the_storys_nouns_and_no_ones_name():
    body = "Tom Brandt looked at his rain gauge. People have put a rain gauge in a field."
    assert story_terms(annotated(Story("", body))) == ["rain gauge", "field"]


def test_an_event_that_ner_takes_for_a_person_is_never_named_as_one():
    body = "Maple Jam Night is back. Maple Jam Night began in 2010. Bands play at Maple Jam Night each week."
    article = annotated(Story("Maple Jam Night returns", body))
    for passage in [article["headline"], *article["sentences"]]:
        start = passage["text"].index("Maple")
        passage["entities"] = [{"start": start, "end": start + 15, "label": "PERSON"}]
    assert story_subject(article) is None and name_in_photo("Maple Jam Night.", article) is None
    assert lead_in(article, "A man sings", shown=[]) == "Maple Jam Night returns"


def test_a_known_person_gets_no_guessed_sex_and_the_sentence_gets_a_verb():
    result = draft(FAIR, "A man in a uniform with a badge on his chest and glasses.", people=("Ann Lee",))
    assert result.scene == "Ann Lee is pictured in a uniform with a badge and glasses"
    assert result.alt_text == "A person in a uniform with a badge and glasses."


@pytest.mark.parametrize(
    ("words", "ending"),
    [("CITYHALL", ", with the name “City Hall” in view."), ("MADE IN USA", "."), ("Tom Brandt", "."), ("fair", ".")],
)
def test_a_sign_is_quoted_only_as_the_story_confirms_it(words, ending):
    assert draft(FAIR, f'Two men hold a sign that says "{words}".').alt_text == f"Two men hold a sign{ending}"
