from django.contrib.auth.views import LogoutView
from django.urls import path

from workflow_engine.access.sign_in import SignIn

app_name = "interlock_access"
urlpatterns = [
    path("login/", SignIn.as_view(), name="sign-in"),
    path("logout/", LogoutView.as_view(next_page="interlock_access:sign-in"), name="sign-out"),
]
