"""The things that a story speaks of, in its own words. Some of them may be in the photo."""

from collections import Counter, defaultdict

from ...language.text.annotate import AnnotatedArticle
from ...language.wording.grammar import ANYONE, tagged
from ...language.wording.people import story_people

_READ_SENTENCES = 150
_TERMS = 56  # each takes the matcher about 0.07 s of a core
_LONGEST_TERM = 3  # words
_COMPOUND_BONUS = 1.5  # "rain gauge" says more than "gauge"


def story_terms(article: AnnotatedArticle) -> list[str]:
    """Its commonest nouns and runs of nouns. They are short and have no verb, so none can be an instruction."""
    in_names = {word.lower() for person in story_people(article) for word in person.split()}
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for passage in [article["headline"], *article["sentences"][:_READ_SENTENCES]]:
        run = []
        for word in [*tagged(passage["text"]), None]:
            if word is not None and word.pos_ == "NOUN" and word.is_alpha and word.lower_ not in in_names:
                run.append(word)
                continue
            if run and not run[-1].is_stop and run[-1].lemma_.lower() not in ANYONE:
                run = run[-_LONGEST_TERM:]
                spellings[" ".join(noun.lemma_.lower() for noun in run)][" ".join(noun.lower_ for noun in run)] += 1
            run = []

    def weight(term: str) -> float:
        return spellings[term].total() * (_COMPOUND_BONUS if " " in term else 1)

    return [min(spellings[term], key=len) for term in sorted(spellings, key=weight, reverse=True)[:_TERMS]]
