"""A roster turns the codes in a photo's facts, such as h23, into names, and says who each person is."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from ..core.errors import NewscapError
from ..core.story import Facts
from .roster_files import RosterEntry, read_entries

__all__ = ["Roster", "RosterEntry"]

# Photo Mechanic's form, as in =h23= or \h23#2\. Its user may choose the mark, and these two are the usual ones.
_USUAL_MARKS = "=\\"
_MARKED = r"(?<![\w:/\\])(?P<mark>[=\\/*%|~`+^@$])(?P<code>[\w.-]+)(?:#(?P<column>\d))?(?P=mark)(?!\w)"
_BARE = r"(?<![\w@.#-])(?P<word>#?\w+)(?![\w@]|[.-]\d)"
_IN_TEXT = re.compile(f"{_MARKED}|{_BARE}")
_LETTERS_AND_NUMBER = re.compile(r"([^\W\d_]{1,5})\d{1,3}[a-z]?")
_AFTER_ARTICLE = re.compile(r"\b(?:the|an?) $", re.IGNORECASE)


def _key(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold().strip(_USUAL_MARKS).removeprefix("#")


class Roster:
    """An empty one knows no code, and so still keeps codes out of captions."""

    def __init__(self, entries: Iterable[RosterEntry] = ()) -> None:
        self.entries = list(dict.fromkeys(entries))
        self._by_code: dict[str, list[RosterEntry]] = defaultdict(list)
        self._roles: dict[str, set[str]] = defaultdict(set)
        for entry in self.entries:
            if entry.code:
                self._by_code[_key(entry.code)].append(entry)
            if entry.role:
                self._roles[_key(entry.name)].add(entry.role)
        self._squads = {found[1] for code in self._by_code if (found := _LETTERS_AND_NUMBER.fullmatch(code))}

    @classmethod
    def read(cls, source: str | os.PathLike[str] | bytes, name: str = "the roster") -> Self:
        """From a sheet or Photo Mechanic's code replacements. `name` is what messages call a file given as bytes."""
        if not isinstance(source, bytes):
            if not Path(source).is_file():
                raise NewscapError(f"there is no roster {source}; check the path")
            return cls(read_entries(Path(source), str(source)))
        with TemporaryDirectory() as folder:
            path = Path(folder, "roster")
            path.write_bytes(source)
            try:
                return cls(read_entries(path, name))
            except NewscapError as error:
                raise NewscapError(str(error).replace(str(path), name)) from None

    def apply(self, facts: Facts) -> Facts:
        """The facts with names in place of codes. A code that is unknown, or stands for two people, is an error."""
        used: list[RosterEntry] = []
        people = [name for person in facts.people for name in self._names(person, used)]
        note = self._expanded(facts.note, used, takes_bare=True)
        place, credit = (self._expanded(text, [], takes_bare=False) for text in (facts.place, facts.credit))
        # Someone who was typed in full has their role too, unless the roster has two of that name.
        roles = {name: next(iter(found)) for name in people if len(found := self._roles.get(_key(name), ())) == 1}
        roles |= {entry.name: entry.role for entry in used if entry.role} | dict(facts.roles)
        doubts = [
            f"The note's {word!r} was taken for a word. If it is the roster's code, write ={word}=."
            for word in re.findall(r"\b[^\W\d]{3,}\b", note)
            if any(entry.code == word for entry in self._by_code.get(_key(word), ()))
        ]
        return replace(
            facts,
            people=tuple(dict.fromkeys(people)) if used else facts.people,
            note=note,
            place=place,
            credit=credit,
            roles=tuple(roles.items()),
            warnings=tuple(dict.fromkeys([*facts.warnings, *doubts])),
        )

    def _entry(self, code: str) -> RosterEntry:
        found = self._by_code.get(_key(code), [])
        found = [entry for entry in found if entry.code == code] or found  # Photo Mechanic tells H23 from h23
        if not self.entries:
            raise NewscapError(f"{code} looks like a roster's code: give the roster, or write the name")
        if not found:
            raise NewscapError(f"the roster has no code {code}: add it there, or write the name")
        if len(names := dict.fromkeys(entry.name for entry in found)) > 1:
            raise NewscapError(f"the roster has {code} for {' and '.join(list(names)[:3])}: give each their own code")
        return found[0]

    def _looks_like_code(self, word: str) -> bool:
        """ "h99" does, and "H99" if other codes begin so. "U2" and "G7" do not."""
        found = _LETTERS_AND_NUMBER.fullmatch(word)
        return bool(found and (word.islower() or _key(found[1]) in self._squads))

    def _names(self, person: str, used: list[RosterEntry]) -> list[str]:
        """One person as typed may be a name, a code, or several codes."""
        words = [word.strip(_USUAL_MARKS) for word in re.split(r"[\s,;]+", person) if word]
        is_code = [
            _key(word) in self._by_code or self._looks_like_code(word) or word.removeprefix("#").isdigit()
            for word in words
        ]
        if len(words) == 1 and words[0].isalpha():
            # "Young" is a name even if the roster has the code "young". "aoc" is no one's name.
            is_exact = any(entry.code == words[0] for entry in self._by_code.get(_key(words[0]), ()))
            is_code = [is_exact or (is_code[0] and words[0].isupper()) or (bool(self.entries) and words[0].islower())]
        elif any(word.isalpha() and not word.islower() for word in words):
            is_code = [False]
        if not words or not all(is_code):
            return [self._expanded(person, used, takes_bare=True)]
        entries = [self._entry(word) for word in words]
        used += entries
        return [entry.name for entry in entries]

    def _is_bare_code(self, found: re.Match[str]) -> bool:
        """A code of letters alone or digits alone may be a word or a score, so it needs its marks, or a #."""
        word = found["word"]
        if word.startswith("#"):
            return word[1:].isdigit() and word[1:] in self._by_code
        if word.isalpha() or word.isdigit() or not self.entries:
            return False
        known = self._by_code.get(_key(word), [])
        if any(entry.code == word for entry in known):
            return True
        is_a_thing = not word.islower() and _AFTER_ARTICLE.search(found.string[: found.start()][-5:])  # "on the A1"
        return not is_a_thing and (bool(known) or self._looks_like_code(word))

    def _expanded(self, text: str, used: list[RosterEntry], takes_bare: bool) -> str:
        def replacement(found: re.Match[str]) -> str:
            if code := found["code"]:
                is_known = _key(code) in self._by_code and not code.isalpha()
                if not (found["mark"] in _USUAL_MARKS or is_known or self._looks_like_code(code)):
                    return found[0]  # such as *urgent*
            elif not (takes_bare and self._is_bare_code(found)):
                return found[0]
            entry = self._entry(code or found["word"])
            used.append(entry)
            column = int(found["column"] or 1)
            if column == 1:
                return entry.name
            if not 1 < column <= len(entry.replacements) or not entry.replacements[column - 1]:
                raise NewscapError(f"the roster has no column {column} for {code}")
            return entry.replacements[column - 1]

        return _IN_TEXT.sub(replacement, text)
