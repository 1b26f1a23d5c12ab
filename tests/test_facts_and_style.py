"""Facts, styles and evidence, which hold for any model. The model here writes what each test tells it to."""

import datetime

import pytest

from pipeline import Captioner, NewscapError
from pipeline.core.settings import Runtime
from pipeline.core.story import Facts
from pipeline.desk.opening import open_entry
from pipeline.language.wording.grammar import simple_present
from pipeline.language.wording.scene import with_facts, without_people
from pipeline.reading.metadata.faces import ORDER_UNKNOWN
from tests.corpora import jpeg

CONTEXT = "The new bridge cost the city two years of work."
STORY = {
    "headline": "Bridge opens",
    "body": f"Why a bridge? Mayor Greta Garvman opened it in Dayton on Monday. {CONTEXT} "
    "Last year, Tom Brandt climbed the peaks above Denver. He later moved to Boston.",
}
ANN, BOB, CY = "Ann Lee", "Bob d’Arcy", "Çy van Wu"


@pytest.fixture
def writing(monkeypatch):
    captioner = Captioner(open_entry({"family": "rules"}, {}, Runtime()))

    def make(text):
        monkeypatch.setattr(type(captioner._loaded.model), "caption", lambda _, examples, __: [text] * len(examples))
        return captioner

    return make


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A man is holding a microphone and talking", "A man holds a microphone and talks"),
        ("Two cats sitting on a blanket", "Two cats sit on a blanket"),
        ("A woman is carrying a box", "A woman carries a box"),
        ("A man wearing a hat is watching a game", "A man wearing a hat watches a game"),
        ("People are sitting at a table, eating and drinking", "People sit at a table, eating and drinking"),
        ("A boat is on a lake", "A boat is on a lake"),
        ("A room with people sitting on couches", "A room with people sitting on couches"),
    ],
)
def test_a_caption_is_in_the_simple_present(text, expected):
    assert simple_present(text) == expected


@pytest.mark.parametrize(
    ("description", "people", "note", "expected"),
    [
        ("A young woman holds a cup.", [ANN], "", "Ann Lee holds a cup"),
        ("A man and a woman pose", [ANN, BOB], "", f"Ann Lee, left, and {BOB} pose"),
        ("People stand on a stage", [ANN, BOB, CY], "", f"From left, Ann Lee, {BOB} and {CY} stand on a stage"),
        ("A person with a beard smiles", [ANN], "", "Ann Lee smiles"),
        ("A person in a red coat holds a cup", [ANN], "", "Ann Lee, in a red coat, holds a cup"),
        ("Two men hold a fish", [ANN], "", "Ann Lee is pictured as two men hold a fish"),
        ("A man speaks to a woman", [ANN], "", "Ann Lee is pictured as a man speaks to a woman"),
        ("A statue of a man", [ANN], "", "Ann Lee is pictured in this view of a statue of a man"),
        ("A woman stands", [ANN], "cutting the ribbon", "Ann Lee cuts the ribbon"),
        ("A woman stands", [ANN], "mayor cuts the ribbon.", "Ann Lee, the mayor, cuts the ribbon"),
        ("A woman stands", [ANN], "Ann Lee opens the bridge.", "Ann Lee opens the bridge"),
        ("A woman stands", [], "ribbon cutting, front row", "A woman stands (ribbon cutting, front row)"),
    ],
)
def test_people_and_a_note_enter_the_scene(description, people, note, expected):
    assert with_facts(description, Facts(tuple(people), note=note)) == expected


def test_given_people_replace_those_whom_a_model_guessed(writing):
    captioner = writing("Mayor Greta Garvman cuts a ribbon.")
    result = captioner.caption(jpeg(0), STORY, people=["Ruth Okafor"])
    assert result.caption == "Ruth Okafor cuts a ribbon." and result.alt_text == "A person cuts a ribbon."
    assert [(name.text, name.source) for name in result.names] == [("Ruth Okafor", "given")]
    assert result.warnings == ["The model wrote its sentence of Greta Garvman: check that it is true of this photo."]
    both = writing("greta garvman thanks tom brandt").caption(jpeg(0), STORY, people=[ANN]).caption
    assert ANN in both and "Garvman" not in both and "Brandt" not in both


def test_wire_style_and_what_it_lacks(writing):
    captioner = writing("A woman cuts a ribbon.")
    facts = {"people": [ANN], "place": "Washington, D.C.", "date": "3 May 2024", "credit": "Jo Ng/AP"}
    result = captioner.caption(jpeg(0), STORY, **facts, style="wire")
    assert result.caption == f"Ann Lee cuts a ribbon in Washington, D.C., on 3 May 2024. {CONTEXT} (Jo Ng/AP)"
    assert [name.text for name in result.names if name.source == "given"] == [ANN, *list(facts.values())[1:]]
    assert not result.warnings
    bare = captioner.caption(jpeg(0), STORY, place="City Hall", style="wire")
    assert bare.caption == "A woman cuts a ribbon at City Hall. Mayor Greta Garvman opened it in Dayton on Monday."
    assert [warning.split()[1] for warning in bare.warnings if "not known" in warning] == ["date", "credit"]


def test_a_template_leaves_out_unknown_groups_and_never_reads_a_fact_as_a_field(writing):
    pairs = [(jpeg(0), STORY, {"credit": "{scene} [x]", "date": datetime.date(2024, 5, 3)}), (jpeg(1), STORY)]
    results = writing("A dog runs.").caption_batch(pairs, style="[{date}: ]{scene}.[ Photo: {credit}]")
    assert list(map(str, results)) == ["May 3, 2024: A dog runs. Photo: {scene} [x]", "A dog runs."]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"style": "wier"}, "did you mean wire"),
        ({"style": "{scen}"}, "did you mean scene"),
        ({"style": "{scene} {scene.__class__}"}, "brace"),
        ({"people": 3}, "list of names"),
        ({"place": ["Dayton"]}, "place: give text"),
    ],
)
def test_bad_facts_and_styles_are_named(writing, arguments, message):
    with pytest.raises(NewscapError, match=message):
        writing("A dog runs.").caption(jpeg(0), STORY, **arguments)


def test_facts_from_the_file_are_marked_and_its_date_is_put_into_words(writing):
    facts = Facts((ANN, BOB), date="2024-05-03", from_metadata=frozenset({"people", "date"}), warnings=(ORDER_UNKNOWN,))
    (result,) = writing("Two people wave.").caption_batch([(jpeg(0), STORY, facts)])
    assert result.caption == f"Ann Lee and {BOB} wave on May 3, 2024."
    assert [name.source for name in result.names] == ["metadata"] * 3 and result.warnings == [ORDER_UNKNOWN]


@pytest.mark.parametrize(
    ("text", "people", "expected"),
    [
        ("Two dogs run in Dayton.", [], []),
        ("Greta Garvman speaks in Dayton.", [], ["Greta Garvman is named on the story's word alone"]),
        ("Tom Brandt speaks in Boston.", [], ["story's word alone"]),
        ("Greta Garvman climbs in Denver.", [], ["story's word alone", "never has Greta Garvman and Denver"]),
        ("Barack Obama waves.", [], ["Barack Obama is in neither"]),
        ("Tom Fakeman speaks at length.", [], ["Tom Fakeman is in neither"]),
        ("Tom Brandt waves.", [ANN], ["does not name them", "Tom Brandt is named, but is not among"]),
    ],
)
def test_an_edited_caption_is_checked_without_the_model(writing, text, people, expected):
    result = writing(None).check(text, STORY, facts={"people": people})
    assert result.caption == text and len(result.warnings) == len(expected), result.warnings
    assert all(part in warning for part, warning in zip(expected, result.warnings, strict=True))


def test_a_name_is_taken_out_with_the_surname_that_ner_missed():
    assert without_people("Bob Wrong waves in Dayton.", ["Bob"]) == "A person waves in Dayton."
