from functools import wraps

from asgiref.sync import async_to_sync
from channels.testing import WebsocketCommunicator


def on_a_loop(function):
    @wraps(function)
    def run(*args, **kwargs):
        return async_to_sync(function)(*args, **kwargs)

    return run


async def open_socket(application, headers, path="/ws/"):
    """None if it is refused."""
    sent = [(name.encode(), value.encode()) for name, value in {"host": "localhost", **headers}.items()]
    socket = WebsocketCommunicator(application, path, sent)
    return socket if (await socket.connect(timeout=30))[0] else None
