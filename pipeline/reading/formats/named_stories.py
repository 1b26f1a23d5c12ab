"""A manifest's `body` that only names the story: a file beside it, or an address."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..corpus.source import SourceArticle, local_file
from ..stories.story_files import named_instead, story_in_file
from .purpose import Purpose, at


def with_stories(articles: Iterator[SourceArticle], folder: Path, purpose: Purpose) -> Iterator[SourceArticle]:
    """A body that is only the name of a file is read from that file, and one that is an address is its `url`."""
    for article in articles:
        with at(article.place, purpose):
            if not (name := named_instead(article.body)):
                yield article
            elif name.lower().startswith(("http://", "https://")):
                yield replace(article, body="", url=article.url or name)
            elif not os.path.isfile(file := local_file(folder, name) or name):  # noqa: PTH113
                yield replace(article, url="", unusable="its body is the name of a file that is missing")
            else:
                story = story_in_file(Path(file))
                headline, date = article.headline or story.headline, article.date or story.date
                yield replace(article, headline=headline, body=story.body, date=date)
