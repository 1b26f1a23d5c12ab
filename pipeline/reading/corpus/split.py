"""Assigning each photo to train, val or test."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from ...core.errors import NewscapError
from ...core.files import digest
from ...core.progress import say
from ...core.records import ARTICLES, IMAGES, PHOTOS, SPLIT, SPLITS
from ...core.settings import Section, Seed
from ...core.tables import Row, Table, write_table
from ...language.text.normalise import words
from .dates import date_in_address, read_days
from .duplicates import near_duplicates

# An updated story keeps its opening, and the opening is what the models read.
_SAME_TEXT_WORDS = 200
_FAR = 1.5  # times more or fewer photos than were asked for
# Why a photo is in no split.
_UNASSIGNED = "in no split of the source's"
_UNDATED = "whose article has no date"
_REPEATED = "whose article shares its text or a photo with an earlier split"


class SplitSettings(Section):
    by: Literal["article", "date", "given"] = "article"
    seed: Seed = 1
    val: float = Field(default=0.1, gt=0, lt=1)
    test: float = Field(default=0.1, gt=0, lt=1)

    @model_validator(mode="after")
    def _leaves_training_data(self) -> Self:
        if self.val + self.test >= 1:
            raise ValueError("val and test are shares, and must add up to less than 1")
        return self


def _fingerprints(articles: Table, photos: Table, images: Table) -> Iterator[tuple[str, str]]:
    """Articles, each with something that another may share."""
    for row in articles.rows():
        text = words(row["body"]) or words(row["headline"])
        yield row["article_id"], digest(" ".join(text[:_SAME_TEXT_WORDS]).lower())
    known = {row["photo_id"]: row for row in photos.rows("photo_id", "article_id", "digest")}
    for row in known.values():
        yield row["article_id"], row["digest"]
    stored = ((row["photo_id"], row["jpeg"]) for row in images.rows() if row["photo_id"] in known)
    for photo, copy in near_duplicates(stored):
        yield known[copy]["article_id"], known[photo]["digest"]


def _groups(articles: Table, photos: Table, images: Table) -> dict[str, str]:
    """Article -> the smallest id among all that are linked to it by a shared text or photo."""
    parent: dict[str, str] = {}

    def root(article: str) -> str:
        while parent.setdefault(article, article) != article:
            parent[article] = parent[parent[article]]
            article = parent[article]
        return article

    first_holder: dict[str, str] = {}
    for article, fingerprint in _fingerprints(articles, photos, images):
        low, high = sorted([root(article), root(first_holder.setdefault(fingerprint, article))])
        parent[high] = low
    return {article: root(article) for article in parent}


def _draw(group: str, settings: SplitSettings) -> str:
    position = int(digest("split", settings.seed, group)[:13], 16) / 16**13
    # From opposite ends, so that resizing one held-out split leaves the other alone.
    return "test" if position < settings.test else "val" if position >= 1 - settings.val else "train"


def _days(articles: Table, photos: Table) -> dict[str, date]:
    """By the article's own date, or else the one in its address, or else that of its first dated photo."""
    written = {row["article_id"]: row["date"] or date_in_address(row["url"] or "") for row in articles.rows()}
    for row in photos.rows("article_id", "date"):
        written[row["article_id"]] = written[row["article_id"]] or row["date"]
    days = read_days(written)
    if unread := [f"{text[:40]!r} of article {key}" for key, text in written.items() if text and key not in days]:
        say(f"{len(unread):,} dates do not give a day, a month and a year, such as {unread[0]}.")
    if not days:
        raise NewscapError("split.by is date, but no article has one: give each a `date`, or set split.by to article")
    return days


def _by_date(days: dict[str, date], groups: dict[str, str], settings: SplitSettings) -> dict[str, str]:
    """The newest days are test, and those before them val. An article is left out if it repeats an earlier split's."""
    side_of_day, earlier = {}, 0
    for day, count in sorted(Counter(days.values()).items()):
        newer = 1 - (earlier + count / 2) / len(days)  # the share of articles after the middle of this day
        side_of_day[day] = (
            "test" if newer < settings.test else "val" if newer < settings.test + settings.val else "train"
        )
        earlier += count
    side_of_group: dict[str, str] = {}
    return {
        article: side_of_day[day]
        for article, day in sorted(days.items(), key=lambda entry: entry[1])
        if side_of_group.setdefault(groups[article], side_of_day[day]) == side_of_day[day]
    }


def _spans(days: dict[str, date], sides: dict[str, str]) -> dict[str, list[str]]:
    """Each split's first and last day."""
    within = {name: [str(days[article]) for article in sides if sides[article] == name] for name in SPLITS}
    return {name: [min(each), max(each)] for name, each in within.items()}


def _cause(groups: dict[str, str], days: dict[str, date]) -> str:
    """What limits how evenly the articles can be divided."""
    if days:
        day, count = Counter(days.values()).most_common(1)[0]
        return (
            f"{len(days):,} dated articles fall on {len(set(days.values())):,} days, {count:,} of them on {day}, "
            "and an article is left out if an earlier split has its text or photo"
        )
    largest, size = Counter(groups.values()).most_common(1)[0]
    cause = f"{len(groups):,} articles form {len(set(groups.values())):,} groups that share no text or photo"
    return f"{cause} (the largest has {size:,}, with article {largest})" if size > 1 else cause


def _advice(settings: SplitSettings, empty: str, cause: str) -> str:
    if settings.by == "given":
        return f"mark some photos `split: {empty}`, raise corpus.sample if it is set, or set split.by to article"
    shares = "lower split.val and split.test" if empty == "train" else f"raise split.{empty}"
    other = "set split.by to article" if settings.by == "date" else "try another split.seed"
    return f"{cause}; {shares}, {other}, or add articles"


def _uneven(counts: Counter[str], settings: SplitSettings, cause: str) -> str | None:
    """A warning, if a split's share of the photos is far from what was asked."""
    asked = {"train": 1 - settings.val - settings.test, "val": settings.val, "test": settings.test}
    got = {name: counts[name] / counts.total() for name in SPLITS}
    if settings.by == "given" or all(1 / _FAR <= got[name] / asked[name] <= _FAR for name in SPLITS):
        return None
    wanted, made = ("/".join(f"{100 * share:.0f}" for share in shares.values()) for shares in (asked, got))
    return f"Train, val and test have {made} percent of the photos, where {wanted} was asked: {cause}."


def split_corpus(corpus: Path, out: Path, settings: SplitSettings) -> None:
    """Writes each photo's split. Articles that share a text or a photo are never divided, unless the source did so."""
    articles, photos = Table(corpus / "articles", ARTICLES), Table(corpus / "photos", PHOTOS)
    days = _days(articles, photos) if settings.by == "date" else {}
    groups = _groups(articles, photos, Table(corpus / "images", IMAGES))
    if settings.by == "date":
        sides = _by_date(days, groups, settings)
    else:
        sides = {article: _draw(group, settings) for article, group in groups.items()}
    rows: list[Row] = []
    left_out: Counter[str] = Counter()
    for row in photos.rows("photo_id", "article_id", "given_split"):
        if side := row["given_split"] if settings.by == "given" else sides.get(row["article_id"]):
            rows.append({**row, "split": side})
        elif settings.by == "given":  # GoodNews's own split leaves some photos out
            left_out[_UNASSIGNED] += 1
        else:
            left_out[_REPEATED if row["article_id"] in days else _UNDATED] += 1

    counts, cause = Counter(row["split"] for row in rows), _cause(groups, days)
    for name in SPLITS:
        if not counts[name]:
            raise NewscapError(f"the {name} split is empty: {_advice(settings, name, cause)}")
    trained = {groups[row["article_id"]] for row in rows if row["split"] == "train"}
    for row in rows:
        row["leaked"] = row["split"] != "train" and groups[row["article_id"]] in trained
    details: Row = {
        "by": settings.by,
        "photos": {name: counts[name] for name in SPLITS},
        "leaked_test_photos": sum(row["leaked"] for row in rows if row["split"] == "test"),
        "photos_in_no_split": left_out.total(),
    }
    if settings.by == "date":
        details |= {"days": _spans(days, sides), "left_out": dict(left_out)}
    if warning := _uneven(counts, settings, cause):
        details["warning"] = warning
    write_table(out, SPLIT, rows, details)
    say("\n".join(["Photos: " + ", ".join(f"{counts[name]:,} {name}" for name in SPLITS), *split_notes(details)]))


def split_notes(details: Row) -> list[str]:
    """What a reader of the scores should know of the split."""
    lines = [f"Warning: {details['warning']}"] if "warning" in details else []
    if "days" in details:
        lines.append("; ".join(f"{name} is from {start} to {end}" for name, (start, end) in details["days"].items()))
    left_out = details.get("left_out", {_UNASSIGNED: details["photos_in_no_split"]})
    lines += [f"Dropped photos, {reason}: {count:,}" for reason, count in left_out.items() if count]
    if leaked := details["leaked_test_photos"]:
        lines.append(f"Test photos whose article shares its text or a photo with training: {leaked:,}")
    return lines
