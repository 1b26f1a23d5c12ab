"""From a model's draft to a caption in a desk's style, with its facts, evidence and warnings."""

from dataclasses import dataclass, field

from ..core.story import Facts
from ..language.names.support import NameCheck
from ..language.text.annotate import AnnotatedArticle
from ..language.wording.grammar import without_full_stop
from ..language.wording.people import is_same_person
from ..language.wording.scene import with_facts, without_people
from ..language.wording.style import Style
from ..learning.family.model import Draft
from .evidence import Evidence, Name
from .printing import printable


@dataclass(frozen=True)
class Caption:
    caption: str
    names: list[Name]
    raw: str  # the model's output, before case and accents were restored and the style was applied
    alt_text: str = ""  # what can be seen, for a reader who cannot see it
    warnings: list[str] = field(default_factory=list)  # to read before the caption is printed

    def __str__(self) -> str:
        return self.caption


def finished(draft: Draft, article: AnnotatedArticle, facts: Facts, style: Style, check: NameCheck) -> Caption:
    evidence = Evidence(check, article, facts, draft.read_in_photo or ())
    replaced: list[str] = []
    if draft.scene is not None:  # the model has worked the facts in itself
        alt_text = draft.alt_text or ""
        text = style.write(draft.scene, draft.topic or "", facts, article)
    else:
        text = alt_text = printable(draft.caption, article, check.usual_case)
        if facts.people:  # whoever the model named, it guessed
            guessed = evidence.people(text)
            alt_text = without_people(text, guessed)
            replaced = [name for name in guessed if not any(is_same_person(name, given) for given in facts.people)]
        if not style.is_plain or any([facts.people, facts.place, facts.date, facts.note]):
            text = style.write(with_facts(without_full_stop(alt_text), facts), "", facts, article)
    names = evidence.names(text, by_model=draft.caption)
    warnings = [
        *(draft.warnings or []),
        *(f"The model wrote its sentence of {name}: check that it is true of this photo." for name in replaced),
        *facts.warnings,
        *evidence.warnings(text, names),
        *(f"The {fact} is not known, so the caption leaves it out." for fact in style.missing(facts)),
    ]
    return Caption(text, names, draft.caption, alt_text, warnings)


def checked(text: str, article: AnnotatedArticle, facts: Facts, check: NameCheck) -> Caption:
    """A caption that a person wrote or edited. Its words stay as they are."""
    evidence = Evidence(check, article, facts)
    names = evidence.names(text, by_model="")
    return Caption(text, names, text, warnings=[*facts.warnings, *evidence.warnings(text, names)])
