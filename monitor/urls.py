from django.urls import URLPattern

app_name = "interlock_monitor"
urlpatterns: list[URLPattern] = []
