from django.urls import path

from monitor.fleet import (
    audit,
    batches,
    dashboard,
    intents,
    messages,
    migration,
    processes,
    retention,
    workers,
)

urlpatterns = [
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
