"""What a site allows a crawler: its robots.txt, and the marks by which a page or a photo opts out of AI use."""

import re
from collections.abc import Iterable

from lxml import etree
from protego import Protego

from .addresses import host_of
from .cache import Response

AGENT = "newscap"
FORBIDDEN = "forbidden by robots.txt"
OPTED_OUT = "opted out of AI use with noai or noimageai"

_ROBOTS_BYTES = 2**19  # RFC 9309 asks crawlers to read at least 500 KiB
_AGENT_LINE = re.compile(r"\s*user[- ]?agent[\s:]*(?P<name>[\w*-]*)", re.IGNORECASE)
_MARKS = ("noai", "noimageai")
_MARK_IN_PAGE = re.compile(rb"no(?:image)?ai\b", re.IGNORECASE)
# Any other word before a colon in X-Robots-Tag is the name of the crawler that the rest is meant for.
_RULES_WITH_VALUES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")


def read_robots(content: bytes) -> Protego:
    """A group applies only if it names newscap exactly. Protego would also apply one for `news`."""
    lines = content[:_ROBOTS_BYTES].decode("utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines):
        if agent := _AGENT_LINE.match(line):
            name = agent["name"].lower()
            lines[number] = f"User-agent: {name if name in ('*', AGENT) else 'other'}"
    return Protego.parse("\n".join(lines))


def _has_mark(rules: str) -> bool:
    """For one header or <meta> tag, such as "noindex, noai" or "googlebot: noai"."""
    applies = True
    for rule in rules.lower().split(","):
        name, colon, rest = rule.strip().partition(":")
        if colon and name not in _RULES_WITH_VALUES and " " not in name:
            applies, rule = name in (AGENT, "*"), rest
        if applies and any(mark in rule.replace(";", " ").split() for mark in _MARKS):
            return True
    return False


class _RobotsMetas:
    """A target for lxml's parser, which keeps what the <meta> tags tell crawlers."""

    def __init__(self) -> None:
        self._rules: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = attributes.get("name") or attributes.get("http-equiv") or ""
        if tag == "meta" and name.strip().lower() in ("robots", "x-robots-tag", AGENT):
            self._rules.append(attributes.get("content", ""))

    def close(self) -> list[str]:
        return self._rules


def opts_out(response: Response) -> bool:
    rules = response.robots_tags.splitlines()
    if b"<" in response.body[:1024] and _MARK_IN_PAGE.search(response.body):
        rules += etree.fromstring(response.body, etree.HTMLParser(target=_RobotsMetas(), huge_tree=True))
    return any(map(_has_mark, rules))


def is_on_site(url: str, sites: Iterable[str]) -> bool:
    """`sites` are host names, and each stands for its subdomains too."""
    host = f".{host_of(url)}"
    return any(site and host.endswith(f".{site.removeprefix('www.')}") for site in sites)
