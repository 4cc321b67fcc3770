from django.contrib.auth.views import LoginView
from django.urls import path

app_name = "interlock_access"
urlpatterns = [path("login/", LoginView.as_view(), name="sign-in")]
