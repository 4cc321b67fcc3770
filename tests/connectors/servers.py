"""Servers on loopback for the connectors to talk to."""

import json
import socket
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    method: str
    target: str
    headers: object
    body: bytes


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(Received(self.command, self.path, self.headers, body))
        script = self.server.script
        (script.pop(0) if len(script) > 1 else script[0])(self)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_CONNECT = serve

    def log_message(self, *arguments):
        pass


def reply(status=200, body=b"", **headers):
    if not isinstance(body, bytes):
        body, headers = json.dumps(body).encode(), {"Content_Type": "application/json", **headers}

    def send(handler):
        handler.send_response_only(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(body)

    return send


def hang_up(handler):
    handler.connection.shutdown(socket.SHUT_RDWR)


class WebServer(ThreadingHTTPServer):
    """Answers each request with the next step of its script, and then keeps to the last."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.requests, self.script = [], [reply()]
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def answers(self, *script):
        self.script = list(script)

    def handle_error(self, request, address):
        pass  # A client that has had enough closes its connection.

    def close(self):
        self.shutdown()
        self.server_close()
