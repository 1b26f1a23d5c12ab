"""A loopback web site whose pages a test scripts."""

import threading
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.corpora import jpeg


def story(name):
    return [
        f"The town of {name} opened its new bridge on Monday, after four years of work and two long delays.",
        f"Engineers from {name} said that the crossing would carry nine thousand cars a day within a year.",
        "Shopkeepers on both banks welcomed the opening, though some feared that rents would now rise quickly.",
        "The old ferry, which had served the valley since the last century, will become a floating museum.",
    ]


def page(name, photo=None, paragraphs=None):
    figure = f'<figure><img src="{photo or f"/{name}.jpg"}"><figcaption>A crowd in {name}.</figcaption></figure>'
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs or story(name))
    return f"<html><body><article><h1>Bridge opens in {name}</h1>{figure}{text}</article></body></html>".encode()


def reply(status=200, body=b"", **headers):
    def send(request):
        request.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            if value is not None:
                request.send_header(name.replace("_", "-"), str(value))
        request.end_headers()
        request.wfile.write(body)

    return send


def in_turn(*replies):
    """The last one repeats."""
    waiting = list(replies)
    return lambda request: (waiting.pop(0) if len(waiting) > 1 else waiting[0])(request)


class Site:
    def __init__(self):
        self.routes, self.hits, self.agents, self.closing = {}, Counter(), set(), threading.Event()
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.hits[self.path] += 1
                site.agents.add(self.headers["User-Agent"])
                route = site.routes.get(self.path, reply(404))
                with suppress(OSError):
                    (reply(body=route) if isinstance(route, bytes) else route)(self)

            def log_message(self, *_):
                pass

        ThreadingHTTPServer.request_queue_size = 64
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.alias = f"http://localhost:{self._server.server_port}"  # the same server as another host
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def article(self, name):
        self.routes |= {f"/{name}": page(name), f"/{name}.jpg": jpeg(name)}
        return f"{self.url}/{name}"

    def drip(self, start, chunk, pause):
        def send(request):
            request.wfile.write(start)
            while not self.closing.wait(pause):
                request.wfile.write(chunk)

        return send

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
