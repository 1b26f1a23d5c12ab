"""Numbers as English writes them, in digits or in words."""

import re

from text_to_num import text2num

_SMALL = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen"
    "|eighteen|nineteen"
)
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
NUMERAL = rf"(?:\d{{1,3}}|(?i:(?:{_TENS})(?:-(?:{_SMALL}))?|{_SMALL}))\b"  # below a thousand, and one word


def value_of(numeral: str) -> float:
    return float(numeral.replace(",", "")) if re.match(r"\d", numeral) else float(text2num(numeral.lower(), "en"))
