"""The account page, for one's own password and tokens, and the pages on which an admin manages users."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import get_user_model, update_session_auth_hash
from django.core.exceptions import BadRequest, PermissionDenied, ValidationError
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from workflow_engine.access.accounts import reset_password
from workflow_engine.access.administration import Administration
from workflow_engine.access.forms import (
    EmailForm,
    GroupsForm,
    NewUserForm,
    OwnPasswordForm,
    RolesForm,
    TokenForm,
)
from workflow_engine.access.guards import acts_once, requires, requires_sign_in
from workflow_engine.errors import InvalidInput
from workflow_engine.hosting import stand_alone
from workflow_engine.users.lookup import can_deactivate
from workflow_engine.users.roles import Capability, Role, require

PAGE_SIZE = 50
SECRET_COOKIE = "interlock_secret"

admins_only = requires(Capability.ADMINISTER)


@never_cache
@requires_sign_in
@acts_once
def account(request: HttpRequest) -> HttpResponse:
    me: Any = request.user
    form = OwnPasswordForm(me, request.POST or None)
    if form.is_valid():
        with transaction.atomic():
            _administration(request).record("user.password_changed", form.save())
        update_session_auth_hash(request, me)
        messages.success(request, "Your password is changed.")
        return redirect(request.path)
    return _render_user(request, "interlock/access/account.html", me, {"form": form})


@admins_only
def users(request: HttpRequest) -> HttpResponse:
    form = NewUserForm(request.POST or None, initial={"roles": [Role.VIEWER]})
    if form.is_valid():
        _require_managing_accounts(request)
        with transaction.atomic():
            user, _ = _administration(request).find_or_create_user(form.cleaned_data["username"])
            _administration(request).set_roles(user, form.cleaned_data["roles"])
            return _show_secret(request, user, "password", reset_password(user))
    model: Any = get_user_model()
    search = request.GET.get("q", "").replace("\0", "").strip()
    found = (
        model._default_manager.filter(**{f"{model.USERNAME_FIELD}__icontains": search})
        .annotate(token_count=Count("interlock_tokens"))
        .prefetch_related("groups")
        .order_by(model.USERNAME_FIELD)
    )
    page = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"page": page, "search": search, "form": form, "owns_accounts": _manages_accounts(request)}
    return render(request, "interlock/access/users.html", context)


@never_cache
@admins_only
def user(request: HttpRequest, pk: str) -> HttpResponse:
    subject = _user(pk)
    held = list(subject.groups.values_list("name", flat=True))
    posted = request.POST if request.method == "POST" else None
    about_groups = "groups" in request.POST
    about_email = "email" in request.POST
    form = RolesForm(None if about_groups or about_email else posted, initial={"roles": held})
    # A host project keeps its users' addresses itself, and may reset passwords through them.
    email_form = stand_alone() and EmailForm(
        posted if about_email else None, initial={"email": subject.email}
    )
    if email_form and email_form.is_valid():
        _administration(request).set_email(subject, email_form.cleaned_data["email"])
        messages.success(request, "The address is saved.")
        return redirect(request.path)
    others = ", ".join(sorted(set(held) - set(Role)))
    groups_form = GroupsForm(posted if about_groups else None, initial={"groups": others})
    if groups_form.is_valid():
        _administration(request).set_groups(subject, groups_form.cleaned_data["groups"])
        messages.success(request, "The groups are saved.")
        return redirect(request.path)
    if form.is_valid():
        roles = form.cleaned_data["roles"]
        if subject == request.user and Role.ADMIN not in roles and not subject.is_superuser:
            messages.error(request, "You cannot give up your own admin role. Ask another admin.")
        else:
            _administration(request).set_roles(subject, roles)
            messages.success(request, "The roles are saved.")
        return redirect(request.path)
    owns_account = _manages_accounts(request) and subject != request.user
    context = {
        "form": form,
        "groups_form": groups_form,
        "email_form": email_form,
        "owns_account": owns_account,
    }
    return _render_user(request, "interlock/access/user.html", subject, context)


@require_POST
@admins_only
def new_password(request: HttpRequest, pk: str) -> HttpResponse:
    subject = _other_user(request, pk)
    return _show_secret(request, subject, "password", _administration(request).reset_password(subject))


@require_POST
@admins_only
def set_active(request: HttpRequest, pk: str, active: bool) -> HttpResponse:
    subject = _other_user(request, pk)
    if not can_deactivate():
        raise PermissionDenied("This project's users cannot be deactivated. Take their roles away instead.")
    _administration(request).set_active(subject, active)
    messages.success(request, f"{subject.get_username()} is {'active again' if active else 'deactivated'}.")
    return _back_to(request, subject)


@require_POST
@requires_sign_in
@acts_once
def new_token(request: HttpRequest, pk: str) -> HttpResponse:
    owner = _token_owner(request, pk)
    form = TokenForm(request.POST)
    if not form.is_valid():
        raise BadRequest(form.errors.as_text())
    secret = _administration(request).issue_token(owner, form.cleaned_data["name"])
    return _show_secret(request, owner, "token", secret)


@require_POST
@requires_sign_in
@acts_once
def revoke_token(request: HttpRequest, pk: str, token_id: int) -> HttpResponse:
    owner = _token_owner(request, pk)
    _administration(request).revoke_token(owner, token_id)
    messages.success(request, "The token is revoked.")
    return _back_to(request, owner)


def _administration(request: HttpRequest) -> Administration:
    try:
        return Administration(request.user.get_username(), request.POST.get("reason", "").strip())
    except InvalidInput as error:
        raise BadRequest(str(error)) from error


def _user(pk: str) -> Any:
    try:
        return get_object_or_404(get_user_model(), pk=pk)
    except (ValueError, ValidationError) as error:  # Not of the type of this user model's keys.
        raise Http404 from error


def _token_owner(request: HttpRequest, pk: str) -> Any:
    if pk != str(request.user.pk):
        require(request.user, Capability.ADMINISTER)
    return _user(pk)


def _manages_accounts(request: HttpRequest) -> bool:
    """In a host project only a superuser does, because its accounts give access to more than Interlock."""
    return stand_alone() or request.user.is_superuser


def _require_managing_accounts(request: HttpRequest) -> None:
    if not _manages_accounts(request):
        raise PermissionDenied("Only a superuser of this site can create or change accounts.")


def _other_user(request: HttpRequest, pk: str) -> Any:
    _require_managing_accounts(request)
    if (subject := _user(pk)) == request.user:
        raise PermissionDenied("That would lock you out. Ask another admin.")
    return subject


def _back_to(request: HttpRequest, subject: Any) -> HttpResponse:
    if subject == request.user:
        return redirect("interlock_access:account")
    return redirect("interlock_access:user", subject.pk)


def _show_secret(request: HttpRequest, subject: Any, kind: str, secret: str) -> HttpResponse:
    """Shows a secret once, on the next page. It travels in a cookie so that the database never holds it."""
    response = _back_to(request, subject)
    options: dict[str, Any] = {"httponly": True, "samesite": "Strict", "secure": request.is_secure()}
    response.set_signed_cookie(SECRET_COOKIE, f"{kind}:{secret}", str(subject.pk), max_age=60, **options)
    return response


def _render_user(request: HttpRequest, template: str, subject: Any, context: dict[str, Any]) -> HttpResponse:
    revealed = request.get_signed_cookie(SECRET_COOKIE, "", salt=str(subject.pk), max_age=60) or ""
    kind, _, secret = revealed.partition(":")
    tokens = subject.interlock_tokens.order_by("-pk")
    context |= {"subject": subject, "tokens": tokens, "secret": secret, "secret_kind": kind}
    response = render(request, template, context)
    if secret:
        response.delete_cookie(SECRET_COOKIE, samesite="Strict")
    return response
