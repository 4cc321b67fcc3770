"""A draft's comments go with it into downloads, copies and versions."""

import io
import zipfile

import pytest

from designer.models import DecisionDraft, Draft
from tests.conversion.samples import ANNOTATED, ANNOTATED_TABLE, xml_comments
from tests.decisions.tables import DISCOUNT
from workflow_engine import ProcessDefinition, WorkflowEngine

PROCESS = "id: p\nnodes:\n  # By post\n  - {id: start, kind: start}\n"
KINDS = [
    pytest.param(Draft, "", PROCESS, id="process"),
    pytest.param(DecisionDraft, "decisions/", f"# By post\n{DISCOUNT}", id="decision"),
]


def imported(desk, model, text):
    assert desk.send_file(text).status_code == 200
    return model.objects.latest("pk")


@pytest.mark.parametrize(("model", "base", "text"), KINDS)
def test_yaml_comments_are_downloaded_and_come_back_with_a_version(desk, model, base, text):
    draft = imported(desk, model, text)
    assert list(xml_comments(desk.get(f"{base}{draft.pk}/download/").text)) == ["By post"]
    desk.client.post(f"/designer/{base}{draft.pk}/duplicate/")
    assert list(xml_comments(desk.get(f"{base}{model.objects.latest('pk').pk}/download/").text)) == [
        "By post"
    ]
    desk.post(f"{base}{draft.pk}/publish", revision=draft.revision)
    model.objects.update(yaml="")
    restored = desk.post(f"{base}{draft.pk}/restore", id=draft.definition_id, number=1)
    assert restored == {"xml": draft.xml, "yaml": text}
    desk.post(f"{base}{draft.pk}/restore", 404, id=draft.definition_id, number=2)


@pytest.mark.parametrize(
    ("model", "base", "text"), [(Draft, "", ANNOTATED), (DecisionDraft, "decisions/", ANNOTATED_TABLE)]
)
def test_xml_comments_are_duplicated_published_and_restored(desk, model, base, text):
    desk.client.post(f"/designer/{base}{imported(desk, model, text).pk}/duplicate/")
    copy = model.objects.latest("pk")
    desk.post(f"{base}{copy.pk}/publish", revision=copy.revision)
    restored = desk.post(f"{base}{copy.pk}/restore", id=copy.definition_id, number=1)
    assert xml_comments(restored["xml"]).keys() == xml_comments(text).keys()
    assert "yaml" not in restored


def test_the_model_among_the_test_files_has_the_comments(desk):
    folder = zipfile.ZipFile(io.BytesIO(desk.get(f"{desk.upload(PROCESS).pk}/scenarios/files/").content))
    assert xml_comments(folder.read("model.bpmn").decode()) == {"By post": "start"}


@pytest.mark.parametrize("write", [str, lambda text: ProcessDefinition.from_yaml(text).to_bpmn()])
def test_a_comment_typed_in_the_designer_outlives_a_deployment(desk, write):
    deploy = WorkflowEngine.durable().publish
    deploy(ProcessDefinition.from_yaml(PROCESS))
    desk.library()
    Draft.objects.update(yaml=f"# Ask Ada\n{PROCESS}")
    deploy(ProcessDefinition.from_source(write(PROCESS.replace("start}", "start, label: Go}"))))
    assert desk.library() == [("p", "Published v2")]
    draft = Draft.objects.get()
    text = desk.post("export", xml=draft.xml, yaml=draft.yaml, format="yaml")["text"]
    assert text.startswith("# Ask Ada\nid: p\nnodes:\n  # By post\n") and "label: Go" in text


@pytest.mark.parametrize("yaml", ["# Kept\nid: [", f"# Kept\n{DISCOUNT}"])
def test_comments_that_fit_nowhere_are_quoted(desk, yaml):
    answer = desk.post("export", xml=ANNOTATED, yaml=yaml, format="xml")
    assert "Kept" in answer["text"] + "".join(answer["left_out"])
