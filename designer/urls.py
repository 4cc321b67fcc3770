from django.urls import URLPattern

app_name = "interlock_designer"
urlpatterns: list[URLPattern] = []
