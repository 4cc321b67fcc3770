"""Signing in, with a limit on wrong passwords."""

import hashlib
from datetime import timedelta
from typing import Any

from django.conf import global_settings, settings
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.utils import timezone

from workflow_engine.access.models import FailedSignIn
from workflow_engine.access.navigation import first_section, landing_page

MAX_FAILURES = 10
WINDOW_MINUTES = 5
_WRONG_PASSWORD = "Wrong %(username)s or password. Both are case-sensitive."


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": _WRONG_PASSWORD}

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        now = timezone.now()
        FailedSignIn.objects.filter(at__lt=now - timedelta(minutes=WINDOW_MINUTES)).delete()
        # Counted before the password is checked, so that guesses sent at once cannot all slip through.
        attempt = FailedSignIn.objects.create(key=_key(self.cleaned_data["username"]), at=now)
        failures = FailedSignIn.objects.filter(key=attempt.key)
        if failures.count() > MAX_FAILURES:
            attempt.delete()
            raise ValidationError(f"Too many wrong passwords. Try again in {WINDOW_MINUTES} minutes.")
        cleaned = super().clean()
        failures.delete()
        return cleaned


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "interlock/access/sign_in.html"

    def get_default_redirect_url(self) -> str:
        """Goes to one of Interlock's pages by default, since few projects have Django's default page."""
        is_unset = settings.LOGIN_REDIRECT_URL == global_settings.LOGIN_REDIRECT_URL
        # Any of the sections tells a user without a role what to ask for.
        own_page = is_unset and (landing_page(self.request) or first_section())
        return own_page or super().get_default_redirect_url()


def clear_failures(username: str) -> None:
    """Forgets the wrong passwords, so that a user with a new password can sign in at once."""
    FailedSignIn.objects.filter(key=_key(username)).delete()


def _key(username: str) -> str:
    # By name, not by address: behind a proxy everyone shares one. Hashed, as people mistype passwords here.
    return hashlib.sha256(username.casefold().encode()).hexdigest()
