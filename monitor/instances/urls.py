from django.urls import path

from monitor.instances import attention, listing, page

urlpatterns = [
    path("instances/", listing.page, name="instances"),
    path("instances/<path:instance_id>/", page.page, name="instance"),
    path("attention/", attention.page, name="attention"),
]
