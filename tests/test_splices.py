import pytest

from pipeline.language.text.normalise import uncased
from pipeline.learning.shared.splices import is_spliced

ARTICLE = """The 50th Infantry Regiment met the 56th Naval Guard near Grant's Tomb, on Route 66, and Washington watched.
John F. Kennedy, Will Smith and Tim Cook of Apple saw Apollo 11 for 13 days at the Center for Peace in St. Louis.
Ann Lee-Park and Mayor Bo Li of Ohio said "We are ready" to Paul, the U.S. team, Mars and 200 others in Boston.
They met at City Hall."""
ORDINARY = {"tomb", "route", "center", "some", "mayor", "room", "city", "hall"}.__contains__


def is_refused(caption):
    """As a search meets it: at any letter on the way, or when it is finished."""
    steps = [(caption[:end].rstrip(), False) for end in range(1, len(caption) + 1)] + [(caption, True)]
    return any(is_spliced(text, is_finished, f" {uncased(ARTICLE)} ", ORDINARY) for text, is_finished in steps)


@pytest.mark.parametrize(
    "caption",
    [
        "Men of the 56th Infantry Regiment",
        "Men at Washington’s Tomb",
        "Men at Washington's Tomb, resting",
        "John F. Smith waves.",
        "A bridge in St. Paul",
        "Ann Lee-Smith waves.",
        "Apollo 13 lands.",
        "A car on Route 11.",
        "A talk at the Center for Mars",
        "A talk in the “Boston” Room",
        'A sign says "We are others".',
        "A sign says “ready for days”",
    ],
)
def test_words_that_stand_apart_make_no_name_or_quotation(caption):
    assert is_refused(caption)


@pytest.mark.parametrize(
    "caption",
    [
        "Men of the 50th Infantry Regiment at Grant’s Tomb, on Route 66.",
        "John F. Kennedy and Ann Lee-Park in St. Louis",
        "Apollo 11 at the Center for Peace",
        "Apple's Tim Cook and Ohio's Mayor Bo Li",
        "Bo Li, D-Ohio, at Boston's City Hall.",
        "Some 200 men on the 50th day",
        "They beat Boston 13-11 on the day.",
        "A team of the U.S. Will Smith watches.",
        'A sign says "We are ready!" beside a 6" pipe.',
    ],
)
def test_the_articles_own_names_and_plain_grammar_pass(caption):
    assert not is_refused(caption)
