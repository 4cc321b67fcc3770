from typing import Any

from django import forms
from django.contrib.auth import get_user_model
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.password_validation import password_validators_help_texts

from workflow_engine.access.accounts import clean_username
from workflow_engine.core.user_tasks.names import fold
from workflow_engine.users.roles import Role

MAX_GROUP_NAME = 150
DESCRIPTIONS = {
    Role.VIEWER: "Sees processes, instances and their history.",
    Role.ANALYST: "Sees everything, draws and publishes processes, and starts instances.",
    Role.OPERATOR: "Sees everything, starts and steers instances, does tasks, and sends messages.",
    Role.PARTICIPANT: "Does their own tasks and their groups', and sees nothing else.",
    Role.WORKER: "For programs: fetches and reports on jobs, and sends messages.",
    Role.ADMIN: "Does everything, and manages users and tokens.",
}


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(choices=list(DESCRIPTIONS.items()), required=False)


class NewUserForm(RolesForm):
    username = forms.CharField(widget=forms.TextInput({"autocomplete": "off", "autofocus": True}))

    def clean_username(self) -> str:
        name = clean_username(self.cleaned_data["username"])
        model: Any = get_user_model()
        taken = model._default_manager.values_list(model.USERNAME_FIELD, flat=True)
        if fold(name) in map(fold, map(str, taken)):
            raise forms.ValidationError("There is already a user of this name.")
        return name


class GroupsForm(forms.Form):
    groups = forms.CharField(
        label="Member of",
        required=False,
        help_text="Names with commas between them. A task that names one of these groups is offered to them.",
    )

    def clean_groups(self) -> list[str]:
        names = [name.strip() for name in self.cleaned_data["groups"].split(",") if name.strip()]
        for name in names:
            if fold(name) in list(Role):
                raise forms.ValidationError(f"'{name}' is a role. Give it under Roles.")
            if len(name) > MAX_GROUP_NAME:
                raise forms.ValidationError(f"A group's name has at most {MAX_GROUP_NAME} characters.")
        return names


class EmailForm(forms.Form):
    email = forms.EmailField(
        label="E-mail address",
        required=False,
        max_length=254,
        help_text="They get a mail there when a comment in the designer mentions them.",
    )


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, required=False)


class OwnPasswordForm(PasswordChangeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["old_password"].widget.attrs.pop("autofocus")
        self.fields["new_password1"].help_text = " ".join(password_validators_help_texts())
        self.fields["new_password2"].help_text = ""
