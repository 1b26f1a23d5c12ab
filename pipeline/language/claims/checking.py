"""Running every check on a caption."""

from dataclasses import replace

from ..brief import Brief, make_brief
from ..notes import heed
from .ages import check_ages
from .amounts import check_numbers
from .claim import Claim, left_out
from .credit_line import check_credit
from .dating import check_dates
from .discretion import check_discretion
from .judge import Judge, judged
from .legal import check_legal
from .outcomes import check_outcomes
from .parsed_caption import ParsedCaption
from .presence import check_order, check_presence
from .quotations import check_quotations
from .spelling import check_spelling, mistyped_people
from .titles import check_roles
from .whereabouts import check_places

_ENGLISH_ONLY = "The text is not in English, so roles, numbers, legal status and outcomes were not checked"


def check_claims(caption: str, brief: Brief, judge: Judge | None = None, *, reads_outcomes: bool = True) -> list[Claim]:
    """In the caption's order, and then those about the facts alone. A `judge` that fails raises NewscapError.

    Without `reads_outcomes`, no entailment model is loaded.
    """
    discretion = heed(brief.facts)
    brief = make_brief(brief.story, discretion.facts) if discretion.facts != brief.facts else brief
    # The story's spelling outranks the facts', so the checks see the facts as they should have been typed.
    mistyped = mistyped_people(brief)
    people = tuple(mistyped[name].name if name in mistyped else name for name in brief.facts.people)
    parsed = ParsedCaption(caption, make_brief(brief.story, replace(brief.facts, people=people)) if mistyped else brief)
    ages = list(check_ages(parsed))
    claims = [
        *check_discretion(parsed, discretion),
        *check_spelling(parsed, mistyped),
        *check_presence(parsed, parsed.brief.shown),
        *check_order(parsed, parsed.brief.shown),
        *ages,
        *check_places(parsed),
        *check_dates(parsed),
        *check_credit(parsed),
    ]
    if parsed.language == brief.language:
        claims += check_quotations(parsed)
    if parsed.language == brief.language == "en":
        claims += [*check_roles(parsed), *check_numbers(parsed, ages), *check_legal(parsed)]
        claims += check_outcomes(parsed, claims) if reads_outcomes and not judge else []
    elif not judge:
        claims.append(left_out(f"{_ENGLISH_ONLY}. A large model behind --endpoint can check them."))
    claims = judged(parsed, claims, judge) if judge else claims
    return sorted(dict.fromkeys(claims), key=lambda claim: (not claim.end, claim.start))
