"""Facts, styles and evidence, which hold for any model. The model here writes what each test tells it to."""

import datetime

import pytest

from pipeline import Captioner, NewscapError
from pipeline.core.settings import Runtime
from pipeline.core.story import Facts
from pipeline.desk.opening import open_entry
from pipeline.reading.metadata.faces import ORDER_UNKNOWN
from tests.corpora import jpeg

CONTEXT = "The new bridge cost the city two years of work."
STORY = {
    "headline": "Bridge opens",
    "body": f"{CONTEXT}\n\nMayor Greta Garvman opened it in Dayton on Monday. "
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
    assert result.caption == f"Ann Lee cuts a ribbon in Washington, D.C., on Friday, May 3, 2024. {CONTEXT} (Jo Ng/AP)"
    assert [name.text for name in result.names if name.source == "given"] == [
        ANN,
        "Washington, D.C.",
        "Friday, May 3, 2024",
        "Jo Ng/AP",
    ]
    assert not result.warnings
    bare = captioner.caption(jpeg(0), STORY, place="City Hall", style="wire")
    assert bare.caption == f"A woman cuts a ribbon at City Hall. {CONTEXT}"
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
    facts = Facts(
        (ANN, BOB),
        date="2024-05-03",
        from_metadata=frozenset({"people", "date"}),
        warnings=(ORDER_UNKNOWN,),
        is_order_known=False,
    )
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
        ("Tom Brandt waves.", [ANN], ["does not name them", "facts say that it shows Ann Lee"]),
    ],
)
def test_an_edited_caption_is_checked_without_the_model(writing, text, people, expected):
    result = writing(None).check(text, STORY, facts={"people": people})
    assert result.caption == text and len(result.warnings) == len(expected), result.warnings
    assert all(part in " ".join(result.warnings) for part in expected), result.warnings


def test_a_trained_model_names_no_one_who_is_withheld_and_its_empty_caption_fails(writing):
    facts = {"people": ["Tom Brandt"], "note": "Do not name"}
    result = writing("Tom Brandt climbs a peak.").caption(jpeg(0), STORY, **facts, style="wire")
    assert (result.caption, result.alt_text) == ("A person climbs a peak.",) * 2
    assert "Brandt" not in str(result.warnings)
    with pytest.raises(NewscapError, match="no caption"):
        writing("").caption(jpeg(0), STORY)
