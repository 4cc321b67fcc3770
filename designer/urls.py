from django.urls import path

from designer.decisions import urls as decisions
from designer.views import advice, editor, library, simulation

app_name = "interlock_designer"
urlpatterns = [
    path("", library.index, name="index"),
    path("new/", library.create, name="create"),
    path("import/", library.upload, name="import"),
    path("starters/<slug:key>/", library.starter, name="starter"),
    path("processes/<path:process_id>/", library.process, name="process"),
    *decisions.urlpatterns,
    path("session/", advice.session, name="session"),
    path("callable/", advice.callable_processes, name="callable"),
    path("check/", advice.check, name="check"),
    path("yaml/", advice.yaml, name="yaml"),
    path("merge/", advice.merge, name="merge"),
    path("diff/", advice.diff, name="diff"),
    path("expression/", advice.expression, name="expression"),
    path("timer/", advice.timer, name="timer"),
    path("simulate/", simulation.simulate, name="simulate"),
    path("instances/<path:instance_id>/", simulation.instance_page, name="simulate_instance"),
    path("<int:pk>/", editor.page, name="editor"),
    path("<int:pk>/file/", editor.file, name="file"),
    path("<int:pk>/save/", editor.save, name="save"),
    path("<int:pk>/duplicate/", library.duplicate, name="duplicate"),
    path("<int:pk>/archive/", library.archive, {"archived": True}, name="archive"),
    path("<int:pk>/unarchive/", library.archive, {"archived": False}, name="unarchive"),
    path("<int:pk>/versions/", editor.versions, name="versions"),
    path("<int:pk>/versions/<int:number>/", editor.version, name="version"),
    path("<int:pk>/review/", editor.review, name="review"),
    path("<int:pk>/publish/", editor.publish, name="publish"),
    path("<int:pk>/start/", editor.start, name="start"),
    path("<int:pk>/scenarios/", simulation.run_scenarios, name="scenarios"),
    path("<int:pk>/scenarios/save/", simulation.save_scenario, name="save_scenario"),
    path("<int:pk>/scenarios/delete/", simulation.delete_scenario, name="delete_scenario"),
    path("<int:pk>/scenarios/files/", simulation.scenario_files, name="scenario_files"),
]
