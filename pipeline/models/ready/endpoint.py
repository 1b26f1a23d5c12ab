"""A model behind a server that speaks OpenAI's chat completions, asked questions about photos."""

import base64
import io
import os
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests
from PIL import Image

from ...core.errors import NewscapError
from ...core.files import Format, digest
from .settings import KEY_VARIABLE

_ANSWER = Format("endpoint answer", 1)
_ATTEMPTS = 4
_PASSING_FAULTS = (408, 409, 429, 500, 502, 503, 504)
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 60  # seconds
_TIMEOUT = (10, 300)  # to connect, and to answer: a server on a CPU is slow, and may have to load its model
_GREEDY = {"temperature": 0, "max_tokens": 100}
_FOR_REASONING_MODELS = {"max_completion_tokens": 4000}  # they refuse a temperature, and think before they answer


def _data_url(photo: Image.Image) -> str:
    """Encoded anew, so none of the file's metadata leaves the machine."""
    jpeg = io.BytesIO()
    photo.save(jpeg, "JPEG", quality=90, comment=b"")
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"


def _completions_url(endpoint: str) -> str:
    """From a server's address alone, its base URL, or the whole."""
    base = endpoint.rstrip("/").removesuffix("/chat/completions")
    return f"{base}{'' if urlsplit(base).path else '/v1'}/chat/completions"


class Endpoint:
    def __init__(self, endpoint: str, model: str, requests_at_once: int, cache: Path | None) -> None:
        """Answers are kept in the folder `cache`, if there is one."""
        self._url, self._model, self._at_once, self._cache = _completions_url(endpoint), model, requests_at_once, cache
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise NewscapError(f"{KEY_VARIABLE} holds a space or another character that no key has")

    def answers(
        self, photos: Sequence[Image.Image], questions: Sequence[Sequence[str]]
    ) -> list[list[str] | NewscapError]:
        """For each photo, the answer to each of its questions, or why the server gave none."""
        unreachable: list[NewscapError] = []

        def ask(photo: str, question: str) -> str:
            if unreachable:  # every other request would wait as long, to learn the same
                raise unreachable[0]
            try:
                return self._answer(photo, question)
            except requests.RequestException as error:
                failure = NewscapError(f"no answer from {self._url} ({type(error).__name__}): is the server running?")
                if isinstance(error, requests.ConnectionError):
                    unreachable.append(failure)
                raise failure from None

        results: list[list[str] | NewscapError] = []
        pool = ThreadPoolExecutor(self._at_once)
        try:
            asked = zip(map(_data_url, photos), questions, strict=True)
            for pending in [[pool.submit(ask, photo, question) for question in each] for photo, each in asked]:
                try:
                    results.append([answer.result() for answer in pending])
                except NewscapError as error:
                    results.append(error)
        finally:
            pool.shutdown(cancel_futures=True)
        return results

    def _answer(self, photo: str, question: str) -> str:
        content = [{"type": "image_url", "image_url": {"url": photo}}, {"type": "text", "text": question}]
        request: dict[str, object] = {"model": self._model, "messages": [{"role": "user", "content": content}]}
        kept = self._cache / f"{digest(self._url, request)}.json" if self._cache else None
        if kept and kept.exists():
            with suppress(NewscapError, KeyError):  # a damaged one is asked for again
                return _ANSWER.read(kept)["answer"]
        response = self._post({**request, **_GREEDY})
        refuses_options = response.status_code == 400 and re.search("max_tokens|temperature", response.text)
        answer = "" if refuses_options else self._text(response)
        if not answer:
            answer = self._text(self._post({**request, **_FOR_REASONING_MODELS}))
        if kept and answer:
            with suppress(OSError):  # the same photo may be in two threads at once
                _ANSWER.write(kept, {"answer": answer})
        return answer

    def _post(self, request: dict[str, Any]) -> requests.Response:
        """Tries again after a fault that may pass. A redirect is not followed, as it could take the photo elsewhere."""
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        with requests.Session() as session:
            session.trust_env = urlsplit(self._url).hostname not in ("localhost", "127.0.0.1", "::1")  # no proxy

            def post() -> requests.Response:
                return session.post(self._url, json=request, headers=headers, timeout=_TIMEOUT, allow_redirects=False)

            for attempt in range(_ATTEMPTS - 1):
                wait = _FIRST_WAIT * 2**attempt
                with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                    response = post()
                    if response.status_code not in _PASSING_FAULTS:
                        return response
                    with suppress(ValueError):
                        wait = min(max(wait, int(response.headers.get("Retry-After", ""))), _LONGEST_WAIT)
                time.sleep(wait)
            return post()

    def _text(self, response: requests.Response) -> str:
        if response.status_code in (401, 403):  # its body may quote the key
            raise NewscapError(f"{self._url} refused the key (status {response.status_code}): set {KEY_VARIABLE}")
        if response.status_code != 200:
            reason = " ".join(self._without_key(response.text).split())[:300]
            raise NewscapError(f"{self._url} answered with status {response.status_code}: {reason}")
        try:
            text = response.json()["choices"][0]["message"].get("content") or ""
            return re.sub(r"<think>.*?(</think>|$)", "", self._without_key(text), flags=re.DOTALL).strip()
        except (ValueError, LookupError, TypeError, AttributeError):
            raise NewscapError(f"{self._url} did not answer with a chat completion: check the address") from None

    def _without_key(self, text: str) -> str:
        # A local server takes any word as its key, and such a word must not be cut out of a caption.
        return text.replace(self._key, "[the key]") if len(self._key) >= 8 else text
