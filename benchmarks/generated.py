"""Articles and photos with GoodNews's sizes, and no meaning."""

import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageFilter

ARTICLE_WORDS, CAPTION_WORDS = 963, 18
_COMMON = "the of and to a in that for on with said was at by from is it as has an".split()  # noqa: SIM905
_SYLLABLES = [start + vowel for start, vowel in product("bdfgklmnprstv", "aeiou")]
_NAME_SHARE = 0.045  # of places, each of which takes two words


def lengths(random: np.random.Generator, mean: float, count: int) -> list[int]:
    """With a long tail, as real texts have."""
    return random.lognormal(np.log(mean) - 0.125, 0.5, count).round().clip(3).astype(int).tolist()


class Writer:
    """Invented words at Zipf's frequencies, so that the vocabulary keeps growing with the corpus."""

    def __init__(self) -> None:
        self._random = np.random.default_rng(0)
        invented = ["".join(parts) for length in (2, 3) for parts in product(_SYLLABLES, repeat=length)]
        self.words = np.array([*_COMMON, *invented], object)
        self._cumulative = np.cumsum(1 / np.arange(3, len(self.words) + 3) ** 1.1)

    def _draw(self, count: int) -> np.ndarray:
        return self.words[self._cumulative.searchsorted(self._random.random(count) * self._cumulative[-1])]

    def text(self, mean_words: float, names: list[str]) -> str:
        words = self._draw(lengths(self._random, mean_words / (1 + _NAME_SHARE), 1)[0])
        places = (self._random.random(len(words)) < _NAME_SHARE).nonzero()[0]
        words[places] = self._random.choice(np.array(names, object), len(places))
        sentences = [" ".join(words[start : start + 21]) + "." for start in range(0, len(words), 21)]
        sentences = [sentence[0].upper() + sentence[1:] for sentence in sentences]
        return "\n\n".join(" ".join(sentences[start : start + 2]) for start in range(0, len(sentences), 2))

    def articles(self, count: int) -> Iterator[dict[str, Any]]:
        for number in range(count):
            names = [" ".join(pair).title() for pair in self._random.choice(self.words[len(_COMMON) :], (12, 2))]
            yield {
                "id": f"a{number}",
                "headline": self.text(8, names).partition(".")[0],
                "body": self.text(ARTICLE_WORDS, names),
                "images": [
                    {"file": f"photos/{number}.jpg", "caption": " ".join(self.text(CAPTION_WORDS, names).split())}
                ],
            }


def photo(seed: int, size: tuple[int, int]) -> Image.Image:
    """Patches of colour with grain, which compress about as a photo does."""
    random = np.random.default_rng(seed)
    patches = Image.fromarray(random.integers(0, 256, (12, 18, 3), np.uint8)).resize(size, Image.Resampling.BICUBIC)
    grain = Image.fromarray(random.integers(0, 256, size[::-1], np.uint8)).filter(ImageFilter.BoxBlur(1))
    return Image.blend(patches, grain.convert("RGB"), 0.3)


def write_corpus(folder: Path, count: int) -> Writer:
    writer = Writer()
    (folder / "photos").mkdir(parents=True)
    with (folder / "articles.jsonl").open("w", encoding="utf-8") as manifest:
        for number, article in enumerate(writer.articles(count)):
            photo(number, (72, 48)).save(folder / article["images"][0]["file"])
            print(json.dumps(article), file=manifest)
    return writer
