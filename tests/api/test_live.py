import asyncio
import threading

import pytest
from autobahn.exception import Disconnected
from django.db import transaction

from tests.api.processes import REVIEW
from tests.api.sockets import on_a_loop, open_socket
from workflow_engine.access.models import Token
from workflow_engine.access.sockets import protect
from workflow_engine.access.tokens import issue_token
from workflow_engine.api.live import LiveConsumer, consumer, in_thread
from workflow_engine.users.roles import set_roles

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def viewer(user_with):
    return {"authorization": f"Token {issue_token(user_with('viewer'))}"}


@pytest.fixture
def page(committed):
    """A consumer that sends the state of instance `a`. It sends only while its `pipe` is open."""
    instance = committed.start(REVIEW, "a")

    class Page(LiveConsumer):
        renders, pipe, subject = [], asyncio.Event(), instance

        async def opened(self):
            self.watch("a")

        async def refresh(self):
            await self.send(await self.shared("state", self.render))
            await self.pipe.wait()

        def render(self):
            self.renders.append(instance.state)
            return f"{instance.state} {instance.get_variable('n')}"

    Page.pipe.set()
    return Page


@on_a_loop
async def test_viewers_share_a_render_and_the_tailer_leaves_with_them(page, viewer, committed):
    sockets = [await open_socket(page.as_asgi(), viewer) for _ in range(5)]
    assert [await socket.receive_from(30) for socket in sockets] == ["running None"] * 5
    await in_thread(committed.engine.start, "review", "another")
    assert await sockets[0].receive_nothing(0.15)
    await in_thread(page.subject.suspend)
    assert [await socket.receive_from(30) for socket in sockets] == ["suspended None"] * 5
    assert page.renders.count("suspended") == 1
    [tailer] = [thread for thread in threading.enumerate() if "tailer" in thread.name]
    for socket in sockets:
        await socket.disconnect(timeout=30)
    await asyncio.to_thread(tailer.join, 30)
    assert not tailer.is_alive()


@on_a_loop
async def test_a_slow_viewer_skips_to_the_newest_state(page, viewer):
    page.pipe.clear()
    socket = await open_socket(page.as_asgi(), viewer)
    await socket.receive_from(30)
    for n in range(5):
        await in_thread(page.subject.set_variable, "n", n)
        await asyncio.sleep(0.05)
    page.pipe.set()
    assert await socket.receive_from(30) == "running 4"
    await socket.disconnect(timeout=30)


@pytest.mark.parametrize("gone", [Disconnected, ConnectionResetError])
@on_a_loop
async def test_a_client_that_has_begun_to_close_is_no_fault(page, viewer, caplog, gone):
    """The server raises for what is sent then, before it tells the consumer of the close."""
    tried = asyncio.Event()

    async def application(scope, receive, send):
        async def closing(message):
            if message["type"] == "websocket.send":
                tried.set()
                raise gone
            await send(message)

        await page.as_asgi()(scope, receive, closing)

    socket = await open_socket(application, viewer)
    await asyncio.wait_for(tried.wait(), 30)
    await socket.disconnect(timeout=30)
    assert "A websocket failed" not in caplog.text


def test_who_is_let_in(page, viewer, user_with, client_as):
    @on_a_loop
    async def admits(application, **headers):
        if socket := await open_socket(application, headers):
            await socket.disconnect(timeout=30)
        return bool(socket)

    bare, cookie = page.as_asgi(), f"sessionid={client_as('viewer').session.session_key}"
    assert admits(protect(bare), cookie=cookie, origin="http://localhost")
    assert not admits(protect(bare))
    assert not admits(protect(bare), cookie=cookie, authorization="Token wrong")
    assert not admits(bare, authorization=f"Token {issue_token(user_with('worker'))}")
    assert not admits(bare, **viewer, origin="http://localhost:3000")


@transaction.atomic
def deactivate_for_a_moment(user):
    for active in (False, True):
        user.is_active = active
        user.save()


@pytest.mark.parametrize(
    "loss",
    [lambda user: set_roles(user, []), lambda user: Token.objects.all().delete(), deactivate_for_a_moment],
    ids=["role", "token", "deactivation"],
)
@on_a_loop
async def test_a_socket_ends_with_its_users_access(page, viewer, user_with, monkeypatch, loss):
    monkeypatch.setattr(consumer, "RECHECK", 0.02)
    socket = await open_socket(page.as_asgi(), viewer)
    await socket.receive_from(30)
    await in_thread(lambda: loss(user_with(name="viewer")))
    assert (await socket.receive_output(30))["code"] == 4403
    await socket.disconnect(timeout=30)


@pytest.mark.parametrize(
    ("text", "code"), [("é" * 9000, 4413), ("[", 4400), ("[" * 9000, 4400)], ids=["large", "broken", "deep"]
)
@on_a_loop
async def test_a_bad_message_closes_the_socket(viewer, text, code):
    socket = await open_socket(LiveConsumer.as_asgi(), viewer)
    await socket.send_to(text)
    assert (await socket.receive_output(30))["code"] == code
    await socket.disconnect(timeout=30)
