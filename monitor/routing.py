from django.urls import path

from monitor.live.socket import PageSocket

websocket_urlpatterns = [path("ws/monitor/", PageSocket.as_asgi())]
