"""The server in a thread, with a captioner whose words a test can foretell."""

import re
import socket
import threading
from contextlib import contextmanager

import uvicorn

from pipeline.core.errors import NewscapError
from pipeline.desk.captioner import Caption, Name
from pipeline.desk.intake import read_facts, read_photo
from pipeline.desk.web.server import build_app


class FakeCaptioner:
    """It reads its inputs as the real one does. Clearing `may_answer` holds it in mid-caption."""

    warnings = ()

    def __init__(self, verb="waves"):
        self.verb, self.calls, self.may_answer = verb, [], threading.Event()
        self.may_answer.set()

    def caption_batch(self, pairs, *, style, return_errors):
        ((photo, story, given),) = pairs
        self.calls.append((story, given, style))
        assert self.may_answer.wait(60)
        try:
            read_photo(photo, 32, fast_jpeg=False)
        except NewscapError as error:
            return [error]
        facts = read_facts(photo, given)
        text = f"{' and '.join(facts.people) or 'A person'} {self.verb} in {(story.body or story.headline).split()[-1]}"
        return [Caption(text, self.check(text, story, facts=facts).names, text, "Someone waves.", list(facts.warnings))]

    def check(self, text, story, *, facts):
        def name(words):
            if words in facts.people:
                return Name(words, None, "metadata" if "people" in facts.from_metadata else "given")
            return Name(words, story.body, "article") if words in story.body else Name(words, None, None)

        return Caption(text, [name(words) for words in re.findall(r"[A-Z]\w+ [A-Z]\w+|\w+ford", text)], text)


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
