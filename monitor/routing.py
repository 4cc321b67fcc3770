from django.urls import path

from monitor.live.socket import LiveSocket

websocket_urlpatterns = [path("ws/monitor/", LiveSocket.as_asgi())]
