"""The API works without the designer and the monitor."""

from django.urls import include, path

urlpatterns = [path("api/v1/", include("workflow_engine.api.urls"))]
