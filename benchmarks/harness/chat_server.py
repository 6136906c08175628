"""A chat server on loopback that answers as a function says. The tests use it too."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ChatServer(ThreadingHTTPServer):
    """Serves `reply(review, body)` inside a `with` block, and records the requests.

    A reply is the model's text, the JSON that it wrote, or a whole `(status, body, headers)`.
    """

    request_queue_size = 128

    def __init__(self, reply):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.bodies, self.headers = reply, [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """Say nothing of a client that has gone."""


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"total_tokens": 10}}, {}


def review_in(body):
    """Return the text that a request asks about."""
    questions = [each["content"] for each in body["messages"] if each["role"] == "user"]
    last = [each for each in questions if each.endswith('"}')][-1]
    return json.loads(last.rpartition("\n")[2])["review"]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        reply = self.server.reply(review_in(body), body)
        if not isinstance(reply, tuple):
            reply = completion(reply if isinstance(reply, str) else json.dumps(reply))
        status, content, headers = reply
        sent = json.dumps(content).encode()
        self.send_response(status)
        own = {"Content-Type": "application/json", "Content-Length": len(sent)}
        for name, value in (own | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(sent)

    def log_message(self, *arguments):
        pass
