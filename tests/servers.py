"""The server in a thread, with a captioner whose words a test can foretell."""

import re
import socket
import threading
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches

import uvicorn

from pipeline.core.errors import NewscapError, StopBatch
from pipeline.desk.captioner import Caption
from pipeline.desk.intake import read_facts, read_photo
from pipeline.desk.web.server import build_app
from pipeline.language.claims import Claim
from pipeline.language.notes import heed, without_withheld

NAME = r"[A-Z]\w+ [A-Z]\w+|\w+ford"


class FakeCaptioner:
    """It reads its inputs as the real one does. Each caption needs one of `turns`, so a test can hold it midway."""

    warnings = ()

    def __init__(self, verb="waves", turns=1000):
        self.verb, self.calls, self.turns = verb, [], threading.Semaphore(turns)

    def caption_batch(self, pairs, *, return_errors, **options):
        ((photo, story, given),) = pairs
        self.calls.append((story, given, options))
        assert self.turns.acquire(timeout=60)
        if "quota" in story.body:
            raise StopBatch("the quota is used up")
        try:
            read_photo(photo, 32, fast_jpeg=False)
        except NewscapError as error:
            return [error]
        facts = read_facts(photo, given)
        place = facts.place or (story.body or story.headline).split()[-1].rstrip(".")
        text = f"{' and '.join(without_withheld(facts).people) or 'A person'} {self.verb} in {place}."
        return [replace(self.check(text, story, facts=facts), alt_text="Someone waves.")]

    def check(self, text, story, *, facts):
        """A name that is nearly one of the story's is contradicted."""
        in_story = re.findall(NAME, story.body)

        def claim(found):
            near = [name for name in get_close_matches(found[0], in_story, 1, 0.8) if name != found[0]]
            verdict = "contradicted" if near else "supported" if found[0] in in_story else "unverified"
            reason = f"The story spells it {near[0]}." if near else ""
            return Claim(found[0], "spelling", verdict, reason, story.body, *found.span(), near[0] if near else "")

        return Caption(
            caption=text,
            names=[],
            raw=text,
            warnings=list(facts.warnings),
            claims=list(map(claim, re.finditer(NAME, text))),
            suggested_people=[] if facts.people else [name for name in in_story if " " in name],
            instructions=list(heed(facts).instructions),
        )


@contextmanager
def serving(desk):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(
            uvicorn.Config(build_app(desk, "127.0.0.1"), log_config=None, timeout_graceful_shutdown=1)
        )
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
