"""A project's own Django form checks every completion of the task that names it."""

import json
import os
import subprocess
from decimal import Decimal

import pytest
from django import forms
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.forms.browsing import Tab, member
from tests.support.office import url
from tests.support.server import INTERLOCK
from workflow_engine import DefinitionError, InvalidInput, ProcessDefinition, WorkflowError
from workflow_engine.access.models import AnswerDraft
from workflow_engine.forms import register, registry, uploads
from workflow_engine.runtime.extensions import django_forms

VET = """
id: vet
nodes:
  - {id: vet, kind: user_task, label: Vet, django_form: vetting, inputs: {limit: 100, note: Known}}
  - {id: end, kind: end, output: =until.year}
edges: [vet -> end]
"""


class Vetting(forms.Form):
    amount = forms.DecimalField()
    until = forms.DateField()
    team = forms.ModelChoiceField(Group.objects.all(), required=False)
    note = forms.CharField(required=False)
    agreed = forms.BooleanField(required=False)
    pin = forms.CharField(required=False, widget=forms.PasswordInput)
    proof = forms.FileField(required=False)

    def __init__(self, *arguments, task, user, **options):
        super().__init__(*arguments, **options)
        self.task, self.user = task, user

    def clean_amount(self):
        if self.cleaned_data["amount"] > self.task.inputs["limit"]:
            raise forms.ValidationError("That is over the limit.")
        return self.cleaned_data["amount"] * 2

    def clean_proof(self):
        if (proof := self.cleaned_data["proof"]) and proof.read() != b"signed":
            raise forms.ValidationError("It is not signed.")
        return proof

    def clean(self):
        self.cleaned_data.pop("pin", None)
        odd = {"odd": object()} if self.cleaned_data.get("note") == "odd" else {}
        return self.cleaned_data | {"by": self.user and self.user.get_username()} | odd


@pytest.fixture
def vetting():
    yield register("vetting")(Vetting)
    del registry.classes["vetting"], django_forms["vetting"]


@pytest.fixture
def ada(office, client_as):
    return member(client_as, "ada")


def upload(client, content):
    return uploads.store(client.user, SimpleUploadedFile("proof.txt", content))


def test_the_page_shows_it_keeps_its_draft_and_cleans_once(office, ada, vetting):
    instance, team = office.start(VET), Group.objects.get(name="staff")
    tab = Tab.on(ada, instance)
    assert tab.value("note") == "Known"
    assert not tab.send(amount="101", until="2031-01-31", proof=json.dumps(upload(ada, b"blank")))
    assert tab.errors() == {"amount": "That is over the limit.", "proof": "It is not signed."}
    assert tab.texts("//li/a") == ["proof.txt"]
    tab.type(
        amount="60.123456789012345678",
        team=team.pk,
        pin="4711",
        proof=json.dumps(proof := upload(ada, b"signed")),
    )
    assert "4711" not in AnswerDraft.objects.get().entries
    assert Tab.on(ada, instance).send()
    values = instance.snapshot().variables
    assert [values[it] for it in ("team", "proof", "by", "agreed")] == [team.pk, proof, "ada", False]
    assert "120.246913578024691356" in json.dumps(instance.export())
    assert list(instance.outputs()) == [2031]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"amount": 101}, "'amount': That is over the limit."),
        ({"until": None}, "'until': This field is required."),
        ({"until": 5}, "'until': Enter a valid date."),
        ({"team": {"pk": 1}}, "'team': This must be a single value."),
        ({"agreed": "no"}, "'agreed': This must be true or false."),
        ({"proof": "proof.txt"}, "'proof': This must be a file's reference"),
        ({"by": "bob"}, "does not ask for by"),
        ({"note": "odd"}, "gives 'odd' a value that no variable can hold"),
    ],
)
def test_python_is_held_to_it(office, vetting, change, message):
    instance = office.start(VET)
    with pytest.raises(WorkflowError, match=message):
        instance.complete_task("vet", {"amount": Decimal("1.5"), "until": "2031-01-31"} | change)
    assert len(instance.tasks()) == 1


def test_rest_is_held_to_it_and_takes_only_the_callers_files(office, ada, client_as, vetting):
    instance = office.start(VET)
    address = f"/api/v1/tasks/{instance.tasks()[0].id}/"

    def complete(**variables):
        body = {"variables": {"amount": 1.1, "until": "2031-01-31"} | variables}
        return ada.post(f"{address}complete/", body, "application/json")

    assert ada.get(address).json()["django_form"] == "vetting"
    assert "over the limit" in complete(amount=101).text
    assert "not yours" in complete(proof=upload(member(client_as, "bob"), b"signed")).text
    assert complete(proof=upload(ada, b"signed")).status_code == 200
    assert (instance.get_variable("amount"), instance.get_variable("by")) == (2.2, "ada")


def test_without_the_form_the_task_cannot_be_completed_and_says_why(office, ada):
    instance = office.start(VET)
    assert "unknown_form" in [it.code for it in office.engine.check(instance.definition)]
    tab = Tab.on(ada, instance)
    assert "'vetting' is not registered" in tab.notices()
    assert not tab.texts("//button")
    refusal = ada.post(url("interlock_tasks:complete", instance.tasks()[0].id))
    assert "not registered" in refusal.text
    with pytest.raises(WorkflowError, match="'vetting' is not registered"):
        instance.complete_task("vet")


def test_in_memory_the_answers_are_taken_as_they_are(memory, vetting):
    instance = memory.start(VET)
    assert "unknown_form" not in [it.code for it in memory.engine.check(instance.definition)]
    instance.complete_task("vet", {"amount": 500})
    assert instance.get_variable("amount") == 500


def test_a_task_has_one_form_and_a_name_one_class(vetting):
    with pytest.raises(DefinitionError, match="both 'form' and 'django_form'"):
        ProcessDefinition.from_yaml(VET.replace("django_form:", "form: [{name: a}], django_form:"))
    with pytest.raises(InvalidInput, match="is taken by"):
        register("vetting")(forms.Form)


def test_the_command_checks_the_name_against_the_forms_that_it_loads(tmp_path):
    (tmp_path / "vet.yaml").write_text(VET)
    (tmp_path / "ours.py").write_text(
        "from django.forms import Form\nfrom workflow_engine.forms import register\nregister('veting')(Form)"
    )
    command = [INTERLOCK, "check", "--handlers", "ours.py", "vet.yaml"]
    outside = {name: it for name, it in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    said = subprocess.run(command, cwd=tmp_path, env=outside, capture_output=True, text=True)
    assert "Did you mean 'veting'?" in said.stdout, said.stderr
