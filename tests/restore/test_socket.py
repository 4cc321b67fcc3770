import pytest

from tests.api.processes import REVIEW
from tests.api.sockets import on_a_loop, open_socket
from workflow_engine.access.sockets import protect
from workflow_engine.access.tokens import issue_token
from workflow_engine.api.events import EventConsumer
from workflow_engine.api.live import in_thread
from workflow_engine.runtime import restores


@pytest.fixture
def viewer(transactional_db, user_with):
    return {"authorization": f"Token {issue_token(user_with('viewer'))}"}


@on_a_loop
async def test_a_socket_that_was_open_across_a_restore_is_closed_with_the_cause(committed, viewer):
    await in_thread(committed.start, REVIEW)
    socket = await open_socket(protect(EventConsumer.as_asgi()), viewer)
    await in_thread(restores.restored, committed.engine, None, "")
    while (closed := await socket.receive_output(30))["type"] == "websocket.send":
        pass  # the instance's own events may come first
    assert (closed["code"], "restored" in closed["reason"]) == (4410, True)
    await socket.disconnect()
