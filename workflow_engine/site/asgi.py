import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "workflow_engine.site.settings")
http = get_asgi_application()

# These import models, so Django must be set up first.
from monitor import routing as monitor  # noqa: E402
from workflow_engine.access.sockets import protect  # noqa: E402
from workflow_engine.api import routing as api  # noqa: E402

websocket = protect(URLRouter([*api.websocket_urlpatterns, *monitor.websocket_urlpatterns]))
application = ProtocolTypeRouter({"http": http, "websocket": websocket})
