from django.urls import include, path

from monitor import diagrams

app_name = "interlock_monitor"
urlpatterns = [
    path("diagram/", diagrams.source, name="diagram"),
    path("", include("monitor.instances.urls")),
    path("", include("monitor.fleet.urls")),
]
