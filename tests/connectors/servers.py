"""Servers on loopback for the connectors to talk to."""

import json
import socket
import threading
from dataclasses import dataclass
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer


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


class _Conversation(StreamRequestHandler):
    def handle(self):
        recipients = []
        if not self.say("greeting", "220 ready"):
            return
        for line in self.rfile:
            verb = line[:4].decode().upper()
            if verb == "RCPT":
                recipients.append(line.decode().partition(":")[2].strip("<>\r\n"))
            if verb == "DATA":
                self.say(verb, "354 go on")
                data = b"".join(line.removeprefix(b".") for line in iter(self.rfile.readline, b".\r\n"))
                if not str(self.server.replies.get("message")).startswith(("4", "5")):
                    self.server.accepted.append((recipients, message_from_bytes(data, policy=policy.default)))
                verb = "message"
            if not self.say(verb, "221 bye" if verb == "QUIT" else "250 fine"):
                return

    def say(self, moment, usual):
        self.server.before.get(moment, bool)()
        if text := self.server.replies.get(moment, usual):
            self.wfile.write(f"{text}\r\n".encode())
        return text


class MailServer(ThreadingTCPServer):
    """Both maps are by verb, `greeting` or `message`. The reply None hangs up."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Conversation)
        self.accepted, self.replies, self.before = [], {}, {}
        self.port = self.server_address[1]
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()
