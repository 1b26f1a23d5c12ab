"""What `newscap.verify` takes for a story, for a story ten times as long, and then for each caption."""

import resource
import statistics
import time
from collections.abc import Callable

from benchmarks.measuring import arguments, finish
from pipeline.core.story import Facts, Story
from pipeline.language.brief import make_brief
from pipeline.language.claims import check_claims

_FIRST_NAMES = ["Ann", "Tomás", "Helen", "Rolf", "Priya", "Ivo", "Grace", "Omar", "Lucy", "Kenji"]
_SYLLABLES = ["Mar", "Kow", "Hol", "Bran", "Wex", "Dar", "Lind", "Os", "Fen", "Tur", "Quin", "Val"]
_PARAGRAPHS = (
    "The council voted {n}-2 on Tuesday to spend ${n} million on a bridge, Mayor {name} said. It rejected a toll.\n\n"
    "{name}, {n}, collected {n},150 signatures in Dayton, Ohio. She was charged in March with fraud, and denies it.\n\n"
    '"We have waited long enough for a safe way across this river," she said. The old bridge opened in 1961.'
)
_CAPTIONS = [
    "Mayor {name}, left, waves in Toledo, Ohio, on Tuesday, May 7, 2024. (Jo Ng/AP)",
    "{name}, who was convicted of fraud, holds some of the 5,000 signatures that she collected.",
    "{name} leaves the hall where the council approved a toll. The old bridge closed in March.",
]


def _name(number: int) -> str:
    return f"{_FIRST_NAMES[number % 10]} {_SYLLABLES[number % 12]}{_SYLLABLES[number // 12 % 12].lower()}ley"


def _story(people: int, headline: str) -> Story:
    body = "\n\n".join(_PARAGRAPHS.format(name=_name(number), n=20 + number % 60) for number in range(people))
    return Story(headline, body, "2024-05-07")


def _cpu_seconds(work: Callable[..., object], *given: object) -> float:
    started = time.process_time()
    work(*given)
    return time.process_time() - started


def main() -> None:
    options = arguments(__doc__, people=12, repeats=3)

    def check(caption: str, story: Story, number: int) -> None:
        facts = Facts((_name(number), "Bo Wu"), "Dayton, Ohio", "2024-05-07", "Jo Ng/AP")
        check_claims(caption.format(name=_name(number)), make_brief(story, facts))

    def reading(people: int) -> float:
        stories = [_story(people, f"Bridge {number}") for number in range(options.repeats)]  # none is cached
        return min(_cpu_seconds(make_brief, story, Facts()) for story in stories)

    loading = sum(_cpu_seconds(check, caption, _story(1, "News"), 0) for caption in _CAPTIONS)
    short, long, story = reading(options.people), reading(10 * options.people), _story(options.people, "Bridge 0")
    captions = [_cpu_seconds(check, caption, story, number) for number in range(1, 6) for caption in _CAPTIONS]
    finish(
        loading_cpu_seconds=loading,
        story_words=len(story.body.split()),
        story_cpu_seconds=short,
        ten_times_as_long_ratio=long / short,
        median_caption_cpu_seconds=statistics.median(captions),
        slowest_caption_cpu_seconds=max(captions),
        peak_memory_gb=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,  # Linux counts in kB
    )


if __name__ == "__main__":
    main()
