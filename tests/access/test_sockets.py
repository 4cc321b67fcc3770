import pytest
from asgiref.sync import async_to_sync
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.testing import WebsocketCommunicator

from workflow_engine.access.sockets import protect, session_user

pytestmark = pytest.mark.django_db(transaction=True)


@async_to_sync
async def connect(**headers):
    """The scope that reached the consumer, or None when the socket was refused."""
    scopes = []

    class Consumer(AsyncWebsocketConsumer):
        async def connect(self):
            scopes.append(self.scope)
            await self.accept()

    sent = [(name.encode(), value.encode()) for name, value in {"host": "localhost:8000", **headers}.items()]
    socket = WebsocketCommunicator(protect(Consumer.as_asgi()), "/ws/", sent)
    await socket.connect(timeout=30)
    await socket.disconnect(timeout=30)
    return scopes[0] if scopes else None


@pytest.mark.parametrize(
    ("origin", "accepted"),
    [
        ("http://localhost:8000", True),
        ("https://flows.example", True),
        ("http://localhost:3000", False),
        ("http://localhost:8000.example", False),
        ("null", False),
        ("", False),
    ],
)
def test_only_this_sites_pages_may_open_a_socket(settings, origin, accepted):
    settings.CSRF_TRUSTED_ORIGINS = ["https://flows.example"]
    assert bool(connect(origin=origin)) is accepted


def test_a_program_without_an_origin_arrives_as_a_stranger():
    assert connect()["user"].is_anonymous


def test_an_open_socket_can_notice_a_sign_out(client_as):
    client = client_as("viewer")
    scope = connect(cookie=f"sessionid={client.session.session_key}")
    assert scope["user"] == session_user(scope) == client.user
    client.logout()
    assert session_user(scope).is_anonymous
