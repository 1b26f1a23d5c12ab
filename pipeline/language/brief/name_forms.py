"""Whether two forms of a name may be one person's."""

import re

from .dictionaries import is_nickname, is_suffix, plain


def name_parts(name: str) -> list[str]:
    """Its words as written, without "Jr." or a nickname in quotation marks."""
    words = re.sub(r" [\"“‘'(][^\"”()]+?[\"”’')](?= )", "", name).replace(",", " ").split()
    return [word for word in words if not is_suffix(word)] or words


def is_form_of(one: str, other: str) -> bool:
    """Of a first name: the same, an initial, a nickname, or cut short as "Chris" is."""
    short, long = sorted([plain(one), plain(other)], key=len)
    is_initial = (len(short) == 1 or "." in short) and long.startswith(short[:1])
    is_cut = len(short) > 2 and len(long) - len(short) > 2 and (long.startswith(short) or short in long[2:])
    stem = re.sub(r"(\w)\1?(?:y|ie?)$", r"\1", short)  # the "Gab" of Gabi and Gabby
    is_pet_name = stem != short and len(stem) > 2 and len(long) - len(short) > 2 and long.startswith(stem)
    return short == long or is_initial or is_cut or is_pet_name or is_nickname(short, long)


def _pieces(name: str) -> list[str]:
    return [plain(piece) for part in name_parts(name) for piece in part.split("-") if piece]


def is_short_for(short: str, full: str) -> bool:
    """As "Lee", "Ann", "A. Lee" and "Annie Lee" are for "Ann B. Lee". Accents and capitals do not count."""
    few, many = _pieces(short), _pieces(full)
    if not (few and many):
        return False
    if len(few) > 1 and is_form_of(few[0], many[0]):
        few, many = few[1:], many[1:]
    rest = iter(many)
    is_in_order = all(any(piece == each or (len(piece) == 1 and each[0] == piece) for each in rest) for piece in few)
    return (is_in_order and len(few[-1]) > 1) or sorted(_pieces(short)) == sorted(_pieces(full))


def is_same_name(one: str, other: str) -> bool:
    """Either is short for the other, and they are not a Sr. and a Jr."""
    suffixes = [{plain(word) for word in name.split() if is_suffix(word)} for name in (one, other)]
    return not (all(suffixes) and suffixes[0] != suffixes[1]) and (is_short_for(one, other) or is_short_for(other, one))
