from django.urls import URLPattern

app_name = "interlock_api"
urlpatterns: list[URLPattern] = []
