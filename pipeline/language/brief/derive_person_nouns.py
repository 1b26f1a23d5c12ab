"""Makes person_nouns.tsv from WordNet 3.0 (Debian: wordnet-base). It is run by hand:

python derive_person_nouns.py /usr/share/wordnet > person_nouns.tsv
"""

import sys
from pathlib import Path
from typing import NamedTuple

_PEOPLE = "18"  # the number of WordNet's file noun.person
# A word is of the first group that has an ancestor of its commonest sense as a person.
_GROUPS = {
    "harmful": "bad_person wrongdoer unwelcome_person sick_person addict prisoner simpleton drunkard suspect "
    "defendant prostitute radical liar deceiver victim migrant refugee exile homosexual beggar terrorist",
    "kin": "relative domestic_partner friend lover",
    "sport": "athlete",
    "trade": "professional scientist craftsman musician actor artist writer scholar farmer engineer driver cook "
    "clergyman aviator journalist fireman policeman serviceman fisherman waiter miner "
    "electrician technician baker butcher accountant",
}


class Synset(NamedTuple):
    is_person: bool
    words: list[str]
    parents: list[str]


def _synsets(lines: list[str]) -> dict[str, Synset]:
    synsets = {}
    for fields in (line.split(" | ")[0].split() for line in lines):
        words = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
        parents = [fields[at + 1] for at, field in enumerate(fields) if field == "@"]
        synsets[fields[0]] = Synset(fields[1] == _PEOPLE and "@i" not in fields, words, parents)
    return synsets


def _ancestry(key: str, synsets: dict[str, Synset]) -> list[str]:
    """The words of a sense and of every broader kind of person."""
    synset = synsets[key]
    broader = [word for parent in synset.parents for word in _ancestry(parent, synsets)]
    return [*synset.words, *broader] if synset.is_person else []


def main(folder: Path) -> None:
    data = (folder / "data.noun").read_text(encoding="ascii").splitlines()
    synsets = _synsets([line for line in data if not line.startswith(" ")])
    print("# Derived from WordNet 3.0: a noun for a person, its group, and its synonyms and broader words.")
    print(*(f"# {line.strip().partition(' ')[2]}".strip() for line in data if line.startswith(" ")), sep="\n")
    for line in (folder / "index.noun").read_text(encoding="ascii").splitlines():
        word, _, count, *rest = line.split() if not line.startswith(" ") else ["", "", "0"]
        keys = rest[-int(count) :]
        senses = [key for key in keys if synsets[key].is_person and word in synsets[key].words]
        is_agent = word.endswith(("er", "or", "ist", "ian", "man", "ant", "ent"))
        if not (word.isalpha() and len(word) > 2 and senses and (senses[0] == keys[0] or is_agent)):
            continue
        first = set(_ancestry(senses[0], synsets))
        group = next((name for name, roots in _GROUPS.items() if first & set(roots.split())), "other")
        related = {each.lower() for key in senses[:2] for each in _ancestry(key, synsets) if each.isalpha()}
        print(word, group, " ".join(sorted(related - {word})), sep="\t")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
