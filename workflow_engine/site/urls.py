from django.urls import include, path

from workflow_engine.api.metrics import Metrics
from workflow_engine.site import views

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.health, name="health"),
    path("metrics", Metrics.as_view(), name="metrics"),
    path("accounts/", include("workflow_engine.access.urls")),
    path("api/v1/", include("workflow_engine.api.urls")),
    path("designer/", include("designer.urls")),
    path("monitor/", include("monitor.urls")),
    path("tasks/", include("monitor.tasks.urls")),
]

handler403 = views.forbidden
handler404 = views.not_found
handler500 = views.server_error
