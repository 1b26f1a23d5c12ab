"""From a photo's answers to its Draft: check each, choose one, and add the facts and the story."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PIL import Image

from ...core.story import Facts, Story
from ...language.text.annotate import AnnotatedArticle, AnnotateSettings, annotate_passages, entity_texts
from ...language.wording.grammar import human_subject, means_people, tagged
from ...language.wording.people import holds, people_named, story_people
from ...language.wording.scene import with_facts, without_people
from ...language.wording.style import Style
from ...learning.family.model import Draft
from . import naming
from .drafts import agreed_subject, borne_out, first_clause, without_guessed_role, without_sex
from .lead_in import lead_in
from .settings import ReadySystem
from .signs import confirmed_sign

UNSURE = "The model's descriptions of this photo disagree: check what the caption says is shown."
UNDESCRIBED = "The model gave no description that can be trusted: add a note on what the photo shows."


@dataclass(frozen=True)
class Assignment:
    """One photo to caption."""

    photo: Image.Image
    facts: Facts
    story: Story
    article: AnnotatedArticle


@dataclass(frozen=True)
class Answers:
    prompted: str  # to the question that told of the story
    unprompted: Sequence[str]
    reading: str  # the name that is written in the photo, if it was asked for


def _anonymous_clause(answer: str, article: AnnotatedArticle) -> str:
    """A model may know a famous face, or copy a name from the story. Neither is evidence."""
    (passage,) = annotate_passages([answer], AnnotateSettings().model)
    labelled = zip(entity_texts(passage), passage["entities"], strict=True)
    names = [name for name, entity in labelled if entity["label"] == "PERSON" and name[1:] != name[1:].lower()]
    for person in people_named(answer, story_people(article)):
        names += [person, *person.split()]
    return first_clause(without_people(answer, names))


def _candidates(clauses: list[str], answers: Answers, story: Story) -> list[str]:
    """Each clause, as far as the other answers bear it out."""
    texts, story_text = [answers.prompted, *answers.unprompted], f"{story.headline} {story.body}"
    candidates = []
    # Told of the story, a model may describe that and lose the people whom it otherwise sees.
    has_people = [any(map(means_people, tagged(clause))) for clause in clauses]
    loses_people = all(has_people[1:]) and not has_people[0]
    for index, clause in list(enumerate(clauses))[1 if loses_people else 0 :]:
        other_texts, other_clauses = (each[:index] + each[index + 1 :] for each in (texts, clauses))
        clause = without_guessed_role(clause, answers.unprompted)
        clause = borne_out(clause, other_texts, story_text, " ".join(answers.unprompted))
        if len(clause.split()) > 1:
            candidates.append(agreed_subject(clause, other_clauses))
    return list(dict.fromkeys(candidates))


def _least_claim(clauses: list[str]) -> str:
    """Where the drafts share nothing else, they may still agree that there are people."""
    sizes = [subject.size for subject in map(human_subject, clauses) if subject]
    if len(sizes) < 2:
        return ""
    return "A person is pictured" if set(sizes) == {1} else "People are pictured"


def _identified(clauses: list[str], answers: Answers, article: AnnotatedArticle) -> tuple[str | None, list[str]]:
    """Who is shown, on strong evidence, and the names that were read in the photo."""
    if len(clauses) < 2 or not all(map(naming.is_one_person, clauses)):
        return None, []
    if read := naming.name_in_photo(answers.reading, article):
        return read, [read]
    return None if naming.is_contradicted(clauses, article) else naming.story_subject(article), []


def compose(job: Assignment, answers: Answers, choose: Callable[[list[str]], str], system: ReadySystem) -> Draft:
    """`choose` picks the best of several descriptions."""
    clauses = [_anonymous_clause(answer, job.article) for answer in (answers.prompted, *answers.unprompted)]
    candidates = _candidates(clauses, answers, job.story)
    description = choose(candidates) if candidates else _least_claim(clauses)
    warnings = [] if candidates else [UNSURE if description else UNDESCRIBED]

    facts, read = job.facts, list[str]()
    if system.name_people and candidates and not (facts.people or facts.note):
        person, read = _identified(list(filter(None, clauses)), answers, job.article)
        facts = replace(facts, people=(person,) if person else ())
    is_in_doubt = naming.story_subject(job.article) and naming.is_contradicted([description], job.article)
    if facts.people or is_in_doubt:
        description = without_sex(description)
    # What is left of a description's names was read by the model unprompted.
    read += re.findall(r"(?<= )[A-Z\d]\S*(?: [A-Z\d]\S*)*", description)
    sign = confirmed_sign(answers.unprompted, job.article)
    if sign and candidates and not holds(description, sign):
        description = f"{description}, with the name “{sign}” in view"
        read.append(sign)
    scene = with_facts(description if candidates or not facts.people else "", facts)
    shown = [*facts.people, *(person for person in story_people(job.article) if holds(facts.note, person))]
    topic = lead_in(job.article, scene, shown) if system.lead_in else ""
    scene = scene or "A photo that goes with this story"
    return Draft(
        Style.parse("plain").write(scene, topic, job.facts, job.article),
        scene=scene,
        topic=topic,
        alt_text=f"{description or scene}.",
        read_in_photo=read,
        warnings=warnings,
    )
