from django.urls import path

import monitor.urls  # noqa: F401  (a page may reconnect before any request has loaded the views' regions)
from monitor.live.socket import PageSocket

websocket_urlpatterns = [path("ws/monitor/", PageSocket.as_asgi())]
