"""Rosters as people save them, and codes as they type them."""

import pytest

from pipeline.core.errors import NewscapError
from pipeline.core.story import Facts
from pipeline.desk.roster import Roster

SHEET = """code,name,team,number,position
h23,Zoë Wu,Dayton Flyers,23,Guard
h5,Ann Lee,Dayton Flyers,5,F
a1,Bo van Dyke,Elmford Elks,1,G
"""
ROLES = {
    "h23": ("Zoë Wu", "Dayton Flyers guard No. 23"),
    "h5": ("Ann Lee", "Dayton Flyers forward No. 5"),
    "a1": ("Bo van Dyke", "Elmford Elks No. 1"),  # G could be a guard or a goalie
}
SAVED = {
    "clean": SHEET.encode(),
    "excel in Europe": SHEET.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
    "excel's Unicode text": SHEET.replace(",", "\t").encode("utf-16"),
    "a line break in a cell": SHEET.replace("Zoë Wu", '"Zoë\nWu"').replace("code,", "ID,").encode(),
    "titled": ("Flyers v Elks, May 3\n\n" + SHEET.replace("code,name,team,number", "CODE, Player ,Team,#")).encode(),
    "surname first": """Code,Name,Team,No.,Pos.
h23,"Wu, Zoë",Dayton Flyers,23.0,Guard
h5,"Lee, Ann",Dayton Flyers,#5,F
a1,"van Dyke, Bo",Elmford Elks,1,G""".encode(),
    "a table for each team": """Home
Code,First name,Last name,Team,Jersey,Position
h23,Zoë,Wu,Dayton Flyers,23,Guard
h5,Ann,Lee,Dayton Flyers,5,F
,,,,,
Away
Name,Code,Number,Team
Bo van Dyke,a1,1,Elmford Elks""".encode(),
    "photo mechanic, in columns": """// code\tname
h23\tZoë Wu\tDayton Flyers\t23\tguard\tColumbus
h5\tAnn Lee\tDayton Flyers\t5\tforward\tToledo
a1\tBo van Dyke\tElmford Elks\t1\t\tAkron""".encode(),
}
ROSTER = Roster.read(SHEET.encode())


def listed(content):
    return {entry.code: (entry.name, entry.role) for entry in Roster.read(content).entries}


@pytest.mark.parametrize("name", SAVED)
def test_a_roster_is_read_however_it_was_saved(name):
    assert listed(SAVED[name]) == ROLES


@pytest.mark.parametrize(
    ("replacement", "name", "role"),
    [
        ("Dayton guard Ann Lee (5)", "Ann Lee", "Dayton guard No. 5"),
        ("Dayton guard José van Dyke", "José van Dyke", "Dayton guard"),
        ("Ann Lee\tchecked\tToledo", "Ann Lee", ""),
        ("Ann Lee #5", "Ann Lee", "No. 5"),
        ("Ann Lee of the United States", "Ann Lee of the United States", ""),
        ("Ann Lee, Mayor", "Ann Lee, Mayor", ""),
        ("Lee Jr., Bo", "Bo Lee Jr.", ""),
        ("Bo Lee, Jr.", "Bo Lee, Jr.", ""),
        ('Ann "Ace" Lee', 'Ann "Ace" Lee', ""),
    ],
)
def test_a_replacement_is_parted_only_where_that_is_sure(replacement, name, role):
    assert listed(f"h5\t{replacement}\n".encode()) == {"h5": (name, role)}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "team.txt names no one"),
        (b"h23 Zoe Wu\nh5 Ann Lee", "a code, a tab and a name"),
        (b"h23\tZoe\tWu\nh5\tAnn\tLee", "which column holds the names"),
        (b"h23\tDayton Flyers\tZoe Wu\nh5\tDayton Flyers\tAnn Lee", "which column holds the names"),
        (b"code,name,team\nh23,Wu, Zoe,Dayton", "line 2: more cells"),
        (b"code,name,number\nZoe Wu,23", "'23' is no name"),
        (b'code,name\nh1,"Al Wu\nh2,Bo Li', 'line 2: a cell .* has a "'),
        (b"No.,Name,No.,Name\n5,Al Wu,5,Bo Li", "one team below the other"),
        (b"PK\x03\x04", "team.txt is a workbook"),
        (b"h1\tAnn Lee\n" * 800_000, "8 MB"),
    ],
    ids=range(10),
)
def test_a_doubtful_file_is_refused_with_its_cause(content, message):
    with pytest.raises(NewscapError, match=message):
        Roster.read(content, "team.txt")


@pytest.mark.parametrize("people", [("h23", "h5"), ("H23", "=h5="), ("\\h23\\", "Ann Lee"), ("h23, h5",)])
def test_people_become_names_with_roles(people):
    facts = ROSTER.apply(Facts(people))
    assert facts.people == ("Zoë Wu", "Ann Lee") and dict(facts.roles) == dict([ROLES["h23"], ROLES["h5"]])
    assert ROSTER.apply(facts) == facts


@pytest.mark.parametrize(
    ("note", "expanded"),
    [
        ("h23 shoots over a1.", "Zoë Wu shoots over Bo van Dyke."),
        ("H23's shot beats =a1=", "Zoë Wu's shot beats Bo van Dyke"),
        ("\\h23\\ and /h5/ (h5/h23)", "Zoë Wu and Ann Lee (Ann Lee/Zoë Wu)"),
        ("23 fans on the A1 at the G7, *urgent*, C:\\new\\a.jpg", None),
    ],
)
def test_codes_in_a_note(note, expanded):
    facts = ROSTER.apply(Facts(note=note))
    assert facts.note == (expanded or note) and not facts.people
    assert (ROLES["h23"] in facts.roles) == bool(expanded)


@pytest.mark.parametrize(
    "facts",
    [
        *(Facts((person,)) for person in ("h99", "H99", "99", "xyz", "h23 h99", "coach h99")),
        *(Facts(note=note) for note in ("h99 shoots", "j23 shoots", "=coach= shouts", "=h23#4= shoots")),
        Facts(place="=arena="),
    ],
)
def test_an_unknown_code_is_an_error(facts):
    with pytest.raises(NewscapError, match="the roster has no"):
        ROSTER.apply(facts)


def test_with_no_roster_a_code_is_still_not_printed():
    for facts in (Facts(("h23",)), Facts(note="=h23= shoots")):
        with pytest.raises(NewscapError, match="give the roster"):
            Roster().apply(facts)
    facts = Facts(("U2", "50 Cent", "bell hooks"), note="at the u18 final")
    assert Roster().apply(facts) == facts


def test_numbers_serve_as_codes_unless_two_people_share_one():
    roster = Roster.read(
        b"No.,Name,Team\n23,Zoe Wu,Flyers\n5,Ann Lee,Flyers\n5,Bo Li,Elks\n00,Cy Ng,Elks\n0,Di Ho,Elks"
    )
    facts = roster.apply(Facts(("00",), note="#23 scores 23 points"))
    assert (facts.people, facts.note) == (("Cy Ng",), "Zoe Wu scores 23 points")
    with pytest.raises(NewscapError, match="5 for Ann Lee and Bo Li"):
        roster.apply(Facts(("5",)))


def test_a_code_that_is_also_a_word_needs_its_marks():
    roster = Roster.read(b"young\tAnn Young\tcoach\n")
    assert roster.apply(Facts(("young",), note="=young#2= waves")) == Facts(
        ("Ann Young",), note="coach waves", roles=(("Ann Young", "coach"),)
    )
    facts = roster.apply(Facts(("Young",), note="young fans cheer"))
    assert (facts.people, facts.note) == (("Young",), "young fans cheer") and "=young=" in facts.warnings[0]
