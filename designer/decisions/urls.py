from django.urls import path

from designer.decisions import advice, editor, library

urlpatterns = [
    path("decisions/", library.index, name="decisions"),
    path("decisions/new/", library.create, name="decision_create"),
    path("decisions/published/<path:decision_id>/", library.decision, name="decision"),
    path("decisions/version/", editor.version, name="decision_version"),
    path("decisions/check/", advice.check, name="decision_check"),
    path("decisions/trial/", advice.trial, name="decision_trial"),
    path("decisions/yaml/", advice.yaml, name="decision_yaml"),
    path("decisions/diff/", advice.diff, name="decision_diff"),
    path("decisions/<int:pk>/", editor.page, name="decision_editor"),
    path("decisions/<int:pk>/file/", editor.file, name="decision_file"),
    path("decisions/<int:pk>/save/", editor.save, name="decision_save"),
    path("decisions/<int:pk>/duplicate/", library.duplicate, name="decision_duplicate"),
    path("decisions/<int:pk>/archive/", library.archive, {"archived": True}, name="decision_archive"),
    path("decisions/<int:pk>/unarchive/", library.archive, {"archived": False}, name="decision_unarchive"),
    path("decisions/<int:pk>/versions/", editor.versions, name="decision_versions"),
    path("decisions/<int:pk>/review/", editor.review, name="decision_review"),
    path("decisions/<int:pk>/publish/", editor.publish, name="decision_publish"),
]
