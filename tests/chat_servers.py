"""A server of chat completions on loopback, which answers what a test tells it to."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop", **message):
    """`content` may be a caption's parts, as a dict."""
    text = json.dumps(content) if isinstance(content, dict) else content
    return 200, {"choices": [{"message": {"content": text, **message}, "finish_reason": finish_reason}]}


def prompt(request):
    return request["messages"][0]["content"][-1]["text"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers, request))
        status, body = self.server.reply(request)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def chat_server():
    """Set its `reply`, a function of the request. `seen` has each request's path, headers and body."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.reply = lambda _: completion({"caption": "A woman cuts a ribbon.", "alt_text": "A red ribbon."})
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
