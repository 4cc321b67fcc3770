"""A real SMTP server on loopback, for this process and for a `Site`."""

import asyncio
import threading
from email import message_from_bytes, policy

import pytest
from aiosmtpd.smtp import SMTP

SENDER = "Flows <flows@shop.invalid>"


class MailServer:
    """Keeps what it accepts in `messages`. `site.environment |= server.environment` makes a site use it."""

    def __init__(self):
        self.messages = []
        self.refusals = {}
        """The reply for an address, such as "550 No such user"."""
        self.before = {}
        """A function to call before it answers `greeting` or `message`."""
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        listening = self._loop.create_server(lambda: SMTP(self, hostname="localhost"), "127.0.0.1", 0)
        self._server = asyncio.run_coroutine_threadsafe(listening, self._loop).result()
        self.port = self._server.sockets[0].getsockname()[1]
        self.environment = {
            "INTERLOCK_EMAIL_FROM": SENDER,
            "INTERLOCK_SMTP_URL": f"smtp://127.0.0.1:{self.port}",
        }

    def to(self, address):
        return [message for message in self.messages if message["To"] == address]

    def take(self):
        """Returns the messages that have come since it was last called."""
        taken, self.messages = self.messages, []
        return taken

    async def handle_EHLO(self, server, session, envelope, hostname, responses):
        session.host_name = hostname
        self.before.get("greeting", bool)()
        return responses

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        self.before.get("message", bool)()
        return "250 OK"

    def close(self):
        async def stop():
            self._server.close()
            conversations = asyncio.all_tasks() - {asyncio.current_task()}
            for conversation in conversations:
                conversation.cancel()
            await asyncio.gather(*conversations, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


def text_of(message):
    return message.get_content().replace("\r\n", "\n").strip()


def use_server(settings, port):
    if hasattr(settings, "MAILERS"):
        settings.MAILERS = {"default": {"OPTIONS": {"host": "127.0.0.1", "port": port}}}
    else:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port
    settings.INTERLOCK_EMAIL_FROM = SENDER


@pytest.fixture
def mail_server():
    server = MailServer()
    yield server
    server.close()


@pytest.fixture
def mailed(mail_server, settings, monkeypatch):
    """The server, with this process's mail switched on and sent to it."""
    monkeypatch.setattr("django.core.mail.utils.DNS_NAME._fqdn", "localhost", raising=False)
    use_server(settings, mail_server.port)
    settings.INTERLOCK_URL = "https://flows.invalid/"
    return mail_server
