from django.urls import path

from monitor.instances import acts, attention, export, listing, page

urlpatterns = [
    path("instances/", listing.page, name="instances"),
    path("instances.csv", export.download, name="export"),
    path("instances/<path:instance_id>/", page.page, name="instance"),
    path("resume-record/", page.resume_record, name="resume_record"),
    path("act/<slug:action>/", acts.act, name="act"),
    path("attention/", attention.page, name="attention"),
]
