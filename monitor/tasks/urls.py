from django.urls import path

from monitor import files
from monitor.tasks import absence, comments, inbox, notifications, requests, several, starting, task

app_name = "interlock_tasks"
urlpatterns = [
    path("", inbox.page, name="index"),
    path("start/", starting.choose, name="processes"),
    path("start/<path:process>/submit/", starting.submit, name="submit"),
    path("start/<path:process>/follow/", starting.follow, name="follow_start"),
    path("start/<path:process>/", starting.page, name="start"),
    path("files/", files.upload, name="upload"),
    path("files/<file_id>/", files.download, name="file"),
    path("absence/", absence.page, name="absence"),
    path("absence/add/", absence.add, name="add_absence"),
    path("absence/<int:absence_id>/remove/", absence.remove, name="remove_absence"),
    path("comments/", comments.post, name="comment"),
    path("comments/people/", comments.people, name="mentions"),
    path("notifications/", notifications.page, name="notifications"),
    path("requests/", requests.index, name="requests"),
    path("requests/<uid>/", requests.page, name="request"),
    path("requests/<uid>/withdrawal/", requests.withdrawal, name="withdrawal"),
    path("requests/<uid>/withdraw/", requests.withdraw, name="withdraw"),
    path("several/", several.page, name="several"),
    path("several/follow/", several.follow, name="follow_several"),
    path("several/complete/", several.complete, name="complete_several"),
    path("<task_id>/", task.page, name="task"),
    path("<task_id>/claim/", task.claim, name="claim"),
    path("<task_id>/release/", task.release, name="release"),
    path("<task_id>/assignees/", task.assignees, name="assignees"),
    path("<task_id>/reassign/", task.reassign, name="reassign"),
    path("<task_id>/follow/", task.follow, name="follow"),
    path("<task_id>/complete/", task.complete, name="complete"),
]
