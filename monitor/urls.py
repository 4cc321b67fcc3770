from django.urls import include, path

from monitor import audit, diagrams, retention
from monitor.batches import views as batches
from monitor.dashboard import views as dashboard
from monitor.messages import intents
from monitor.messages import views as messages
from monitor.processes import migration
from monitor.processes import views as processes
from monitor.workers import views as workers

app_name = "interlock_monitor"
urlpatterns = [
    path("diagram/", diagrams.source, name="diagram"),
    path("", include("monitor.instances.urls")),
    path("", dashboard.page, name="index"),
    path("processes/", processes.listing, name="processes"),
    path("processes/<path:process>/migrate/", migration.page, name="migrate"),
    path("processes/<path:process>/migrate/begin/", migration.begin, name="begin_migration"),
    path("processes/<path:process>/", processes.page, name="process"),
    path("batches/", batches.listing, name="batches"),
    path("batches/new/", batches.new, name="new_batch"),
    path("batches/begin/", batches.begin, name="begin_batch"),
    path("batches/<int:batch_id>/", batches.page, name="batch"),
    path("batches/<int:batch_id>/cancel/", batches.cancel, name="cancel_batch"),
    path("messages/", messages.page, name="messages"),
    path("messages/new/", messages.compose, name="compose"),
    path("messages/send/", messages.send, name="send"),
    path("messages/<int:number>/discard/", messages.discard, name="discard_message"),
    path("intents/", intents.page, name="intents"),
    path("intents/<intent_id>/acknowledge/", intents.acknowledge, name="acknowledge"),
    path("workers/", workers.page, name="workers"),
    path("workers/pause/new/", workers.ask_to_pause, name="ask_to_pause"),
    path("workers/pause/", workers.pause, name="pause"),
    path("workers/unpause/", workers.unpause, name="unpause"),
    path("audit/", audit.page, name="audit"),
    path("retention/", retention.page, name="retention"),
    path("retention/preview/", retention.preview, name="preview_purge"),
    path("retention/purge/", retention.purge, name="purge"),
]
