"""A note is not copy."""

import pytest

from pipeline.core.story import Facts
from pipeline.language.notes import heed, part_note

TAM, ANN = "Tam Orlo", "Ann Lee"


@pytest.mark.parametrize(
    ("note", "printable"),
    [
        ("DO NOT NAME, cell 555-0199", ""),
        ("cutting the ribbon, cell 555-0199", "cutting the ribbon"),
        ("cutting the ribbon (mob. 07700 900123)", "cutting the ribbon"),
        ("cutting the ribbon - pls check spelling", "cutting the ribbon"),
        ("cutting the ribbon DO NOT CROP", "cutting the ribbon"),
        ("Crews clear a road. Contact jo@example.org for more.", "Crews clear a road."),
        ("Crews clear a road. Her mother: (937) 555-0142.", "Crews clear a road."),
        ("EMBARGOED until 6 a.m. Friday. Crews clear a road.", "Crews clear a road."),
        ("***HOLD FOR STORY*** Crews clear a road.", "Crews clear a road."),
        ("Crews clear a road. MANDATORY CREDIT. NO SALES", "Crews clear a road."),
        ("Crews clear a road; ring the foreman on +44 20 7946 0958", "Crews clear a road"),
        ("Crews clear a road. (AP Photo/Bo Wu) Do not crop.", "Crews clear a road. (AP Photo/Bo Wu)"),
        ("Crews clear a road. Lives at 12 Elm St", "Crews clear a road."),
        ("Crews clear a road. 020 7946 0958", "Crews clear a road."),
        ("Crews clear a road\nNot for social", "Crews clear a road"),
    ],
)
def test_instructions_and_contact_details_are_held_back(note, printable):
    assert part_note(note)[0] == printable and part_note(note)[1]


@pytest.mark.parametrize(
    "note",
    [
        "Residents do not have water, the mayor said on 2024-05-03.",
        "Protesters hold signs that read “Do not cross, never again”.",
        "Farmers protest against the trade embargo in 1961-1962.",
        "Some 500-1000 people watch a 3-1 win on 03-05-2024 (Jo Ng/AP)",
        "A prisoner's cell holds 12 bunks, and cost $1,250,000.",
        "Ann Lee speaks at Alcoholics Anonymous.",
        "Ann Lee, who was named coach of the year, holds her prize.",
    ],
)
def test_ordinary_captions_stay_whole(note):
    assert part_note(note) == (note, "")


@pytest.mark.parametrize(
    "words",
    [
        "DO NOT NAME, cell 555-0199",
        "Minor: do not identify",
        "don't use his name",
        "no names please",
        "He asked not to be named.",
        "name withheld",
        "wants to stay anonymous",
        "first name only",
        "keep her name out of it",
        "Ann Lee's son, can't be ID'd",
        "Do not name Ann Lee's son",
        "Do not name the boy, son of Ann Lee",
        "Use initials only",
        "He is a minor",
        "his mum does not want him in the paper",
    ],
)
@pytest.mark.parametrize("field", ["note", "instructions"])
def test_an_order_that_says_not_whom_holds_for_everyone(field, words):
    heeded = heed(Facts((TAM, ANN), **{"note": "Tam waves.", field: words}))
    assert heeded.facts == Facts(is_order_known=False) and heeded.names_nobody
    assert heeded.instructions and "0199" not in str(heeded.instructions)


@pytest.mark.parametrize(
    "facts", [Facts((TAM, ANN), instructions="Do not name Orlo."), Facts((f"{TAM} (do not name)", ANN))]
)
def test_an_order_about_one_person_leaves_the_other_named_but_not_placed(facts):
    heeded = heed(facts)
    assert (heeded.facts.people, heeded.withheld, heeded.facts.is_order_known) == ((ANN,), (TAM,), False)


def test_an_embargo_is_shown_and_withholds_no_one_and_a_credit_loses_its_number():
    heeded = heed(Facts((ANN,), credit="Jo Ng (937-555-0142)/Elm Post", instructions="EMBARGO 6 a.m."))
    assert heeded.instructions == ("EMBARGO 6 a.m.",) and heeded.facts.people == (ANN,)
    assert heeded.facts.credit == "Jo Ng/Elm Post"


@pytest.mark.parametrize(
    ("credit", "instructions", "printed"),
    [
        ("Jo Ng (do not name)", "", ""),
        ("Jo Ng", "Do not name the photographer", ""),
        ("Jo Ng", "Mandatory credit. Do not remove photographer's name", "Jo Ng"),
        ("Jo Ng (no sales)", "", "Jo Ng"),
    ],
)
def test_an_order_about_the_photographer_holds_for_the_credit_alone(credit, instructions, printed):
    heeded = heed(Facts((ANN,), credit=credit, instructions=instructions)).facts
    assert (heeded.people, heeded.credit) == ((ANN,), printed)
