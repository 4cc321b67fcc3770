from django.urls import path

from workflow_engine.api.events import EventConsumer

websocket_urlpatterns = [path("ws/events/", EventConsumer.as_asgi())]
