"""Reading a roster: a sheet with a header, or Photo Mechanic's code replacements, which have none."""

import csv
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.errors import NewscapError
from ..reading.corpus.source import one_line
from ..reading.formats.lines import text_lines
from ..reading.formats.rows import HEADER_LINES, title_key

MAX_ROSTER_BYTES = 2**23  # a whole league takes about a tenth of this

_SEPARATORS = "\t;,|"
_TITLES = {
    "code": ("code", "codes", "shortcode", "shortcut"),
    "name": ("name", "fullname", "playername", "player", "athlete", "person", "replacement"),
    "first": ("first", "firstname", "givenname", "forename"),
    "last": ("last", "lastname", "familyname", "surname"),
    "team": ("team", "teamname", "club", "organisation", "organization"),
    "number": ("jersey", "jerseynumber", "jerseyno", "shirt", "shirtnumber", "bib", "number", "no", "num", "nr", "#"),
    "position": ("position", "pos", "role", "title", "jobtitle"),
}
# Only those that mean one thing in every sport. G is a guard or a goalie, and C a center or a catcher.
_POSITIONS = {
    **{"QB": "quarterback", "WR": "wide receiver", "TE": "tight end", "GK": "goalkeeper", "F": "forward"},
    **{"FW": "forward", "MF": "midfielder", "DF": "defender", "PG": "point guard", "SG": "shooting guard"},
}
# With no header to say so, only such a word shows that a column holds positions.
_POSITION_WORDS = re.compile(
    r"(?:[a-z]+[ -]){0,2}(?:[a-z]*(?:back|backer|keeper|tender|fielder|(?:base|line|defense)man)|shortstop|goalie"
    r"|guard|forward|wing(?:er)?"
    r"|cent(?:er|re)|striker|defender|pitcher|catcher|hitter|receiver|tackle|end|safety|kicker|punter|setter|coach)",
    re.IGNORECASE,
)
_NO_VALUE = re.compile(r"[-–—?]*|n/?a|#n/a|null|nan|tb[ad]", re.IGNORECASE)
_SIDE = re.compile(r"home|away|visitors?|guests?", re.IGNORECASE)  # in a team's column, but no team's name
_NUMBER = re.compile(r"(?:#|No\.? ?|')?(\d{1,5})(?:[.,]0+)?", re.IGNORECASE)
_SURNAME_FIRST = re.compile(
    r"([^,]+?),?( [JS]r\.?| I{2,3}| IV)?, ?(?![JS]r\b|I{2,3}\b|IV\b)([^,a-z][^,]*?)(,? [JS]r\.?)?"
)
_NUMBER_AFTER = re.compile(r"(.+?) \(?(?:#|No\. ?|(?<=\())(\d{1,3})\)?")
# "Dayton guard Ann Lee": the last word in small letters ends the role. Shorter ones are "of", "the" or "van".
_CAPITALISED = r"[^\sa-z,]\S*"
_ROLE_BEFORE = re.compile(
    rf"([^,]*\b(?!from\b|with\b|della\b)[a-z]{{4,}}) "
    rf"({_CAPITALISED}(?: (?:{_CAPITALISED}|v[ao]n|de[lnr]?|d[aiu]|dos|la|al|bin)){{0,3}} {_CAPITALISED})"
)

_Row = tuple[int, list[str]]  # the line's number, and its cells


@dataclass(frozen=True)
class RosterEntry:
    """One line of a roster. An empty value is an unknown one."""

    code: str
    name: str
    team: str = ""
    number: str = ""
    position: str = ""
    replacements: tuple[str, ...] = ()  # Photo Mechanic's columns, for a code such as =h23#2=

    @property
    def role(self) -> str:
        """As in "Dayton Flyers guard No. 23", which can stand before the name or after it."""
        return " ".join(filter(None, [self.team, self.position, self.number and f"No. {self.number}"]))


def _rows(lines: list[str], separator: str, name: str, is_sheet: bool = False) -> list[_Row]:
    """A sheet's quoted cell may hold a line break. In any other file, a stray quote must not swallow the next lines."""
    lines = ["" if line.lstrip().startswith("//") else line for line in lines]
    rows, lines_above = [], 0
    for part in [lines] if is_sheet else [[line] for line in lines]:
        reader = csv.reader(part, delimiter=separator, skipinitialspace=separator != "\t", strict=is_sheet)
        try:
            for cells in reader:
                tidied = ["" if _NO_VALUE.fullmatch(cell.strip()) else one_line(cell) for cell in cells]
                rows.append((lines_above + reader.line_num, tidied))
        except csv.Error:
            place = f"{name}, line {rows[-1][0] + 1 if rows else 1}"
            raise NewscapError(f'{place}: a cell is far too long, or has a " that is not closed or doubled') from None
        lines_above += len(part)
    return [(number, cells) for number, cells in rows if any(cells)]


def _columns(cells: list[str]) -> dict[str, int]:
    """Where each known column is, if these cells are a header."""
    keys = ["#" if cell == "#" else title_key(cell[:100]) for cell in cells]
    found = {column: keys.index(title) for column, titles in _TITLES.items() for title in titles[::-1] if title in keys}
    if "last" in found and "first" not in found and "name" in found:  # "Name" beside "Surname"
        found["first"] = found.pop("name")
    elif "first" in found and "last" not in found and "name" in found:
        found["last"] = found.pop("name")
    has_names = "name" in found or {"first", "last"} <= set(found)
    return found if has_names and len(found) > 1 else {}


def _number(cell: str) -> str:
    found = _NUMBER.fullmatch(cell)
    return found[1] if found else ""


def _position(cell: str, is_player: bool) -> str:
    """In words that can be printed. An abbreviation that could mean two things is left out."""
    if not is_player:
        return cell
    cell = cell.rstrip(".")
    if re.fullmatch(r"[A-Z\d]{1,3}(?:[/-][A-Z\d]{1,3})*", cell):
        return _POSITIONS.get(cell, "")
    return cell.lower()


def _first_name_first(entries: list[RosterEntry]) -> list[RosterEntry]:
    """Turns "Lee, Ann" round. "Ann Lee, Mayor" has the same form, so a long surname needs the others to agree."""
    matches = [_SURNAME_FIRST.fullmatch(entry.name) for entry in entries]
    is_the_habit = sum(bool(match and " " not in match[1]) for match in matches) * 2 >= len(entries)
    return [
        replace(entry, name=f"{match[3]} {match[1]}{match[2] or (match[4] or '').lstrip(',')}")
        if match and (is_the_habit or " " not in match[1])
        else entry
        for entry, match in zip(entries, matches, strict=True)
    ]


def _sheet_entries(rows: list[_Row], name: str) -> list[RosterEntry]:
    """Each header holds until the next, since a sheet may list one team below the other."""
    entries, columns, width = [], dict[str, int](), 0
    for line, cells in rows:
        if header := _columns(cells):
            titles = [title_key(cell) for cell in cells]
            if any(titles[place] and titles.count(titles[place]) > 1 for place in header.values()):
                raise NewscapError(f"{name}, line {line}: two columns have one title; put one team below the other")
            columns, width = header, len(cells)
            continue
        if not columns:
            continue  # a title above the header
        if any(cells[width:]):
            raise NewscapError(
                f"{name}, line {line}: more cells than the header has; put a name with a comma in quotes"
            )
        row = defaultdict(str, {column: cells[place] for column, place in columns.items() if place < len(cells)})
        person = row["name"] or one_line(f"{row['first']} {row['last']}")
        if not person or sum(map(bool, cells)) < 2:
            continue  # a team's title, or a number that no one wears
        if not any(map(str.isalpha, person)):
            raise NewscapError(f"{name}, line {line}: {person[:40]!r} is no name; are the cells under their titles?")
        number, team = _number(row["number"]), "" if _SIDE.fullmatch(row["team"]) else row["team"]
        code = _number(row["code"]) or row["code"] if "code" in columns else number
        if "code" not in columns and 0 not in columns.values() and re.fullmatch(r"[A-Za-z]+\d+", cells[0]):
            code = cells[0]  # under a title such as "ID"
        entries.append(RosterEntry(code, person, team, number, _position(row["position"], "number" in columns)))
    return entries


def _is_shared_by_squad(rows: list[list[str]], column: int) -> bool:
    """Whether the column is the same for all whose codes begin alike, as a team is and a hometown is not."""
    squads = defaultdict(set)
    for cells in rows:
        if column < len(cells) and cells[column]:
            squads[cells[0].rstrip("0123456789").casefold()].add(cells[column])
    return all(len(values) == 1 for values in squads.values())


def _replacement_entry(cells: list[str], team_columns: list[int]) -> RosterEntry:
    """With no header, a further cell is used only where its meaning is plain."""
    code, text, *others = cells
    name, number, position = text, "", ""
    if numbered := _NUMBER_AFTER.fullmatch(name):
        name, number = numbered.groups()
    if described := _ROLE_BEFORE.fullmatch(name):
        position, name = described.groups()
    number = number or next((each for each in map(_number, others) if each and re.fullmatch(rf"\D*{each}", code)), "")
    if position:
        return RosterEntry(code, name, "", number, position, tuple(cells[1:]))
    position = next((cell for cell in others if _POSITION_WORDS.fullmatch(cell) or cell in _POSITIONS), "")
    teams = [cells[column] for column in team_columns if column < len(cells)]
    teams = [cell for cell in teams if cell[:1].isupper() and cell != position and not _SIDE.fullmatch(cell)]
    is_team = len(teams) == 1 and len(teams[0]) > 2 and teams[0] not in text and (number or position)
    team = teams[0] if is_team else ""
    return RosterEntry(code, name, team, number, _position(position, is_player=True), tuple(cells[1:]))


def _replacement_entries(rows: list[_Row], name: str, separator: str) -> list[RosterEntry]:
    coded = [(line, cells) for line, cells in rows if len(cells) > 1 and cells[1] and re.fullmatch(r"\S+", cells[0])]
    table = [cells for _, cells in coded]
    width = max((place + 1 for cells in table for place, cell in enumerate(cells) if cell), default=0)
    if width > 2:
        is_one_word = sum(" " not in cells[1] for cells in table) * 2 > len(table)
        repeats = len({cells[1] for cells in table}) < len(table) and _is_shared_by_squad(table, 1)
        is_ragged = separator != "\t" and len(set(map(len, table))) > 1  # a name may hold the separator
        if is_one_word or repeats or is_ragged:
            raise NewscapError(
                f"{name}, line {coded[0][0]}: cannot tell which column holds the names; "
                "add a header, such as code, name, team, number, position"
            )
    team_columns = [column for column in range(2, width) if _is_shared_by_squad(table, column)]
    return [_replacement_entry(cells, team_columns) for cells in table]


def read_entries(path: Path, name: str) -> list[RosterEntry]:
    """`name` is what messages call the file."""
    if path.stat().st_size > MAX_ROSTER_BYTES:
        raise NewscapError(f"{name}: a roster may have {MAX_ROSTER_BYTES // 2**20} MB")
    lines = [unicodedata.normalize("NFC", line) for line in text_lines(path)]
    with_header = [
        separator
        for separator in _SEPARATORS
        if any(_columns(cells) for _, cells in _rows(lines[:HEADER_LINES], separator, name))
    ]
    if with_header:
        entries = _sheet_entries(_rows(lines, with_header[0], name, is_sheet=True), name)
    else:
        separator = max(_SEPARATORS, key=lambda each: sum(each in line for line in lines))
        entries = _replacement_entries(_rows(lines, separator, name), name, separator)
    if not entries:
        raise NewscapError(
            f"{name} names no one: a roster is a sheet with the columns `code` (or `number`) and `name`, "
            "or has a code, a tab and a name on each line"
        )
    return _first_name_first(entries)
