"""Keeps the comments of a draft's YAML when it is downloaded, published, restored or brought up to date."""

from designer.call_graph import Published
from designer.models import BaseDraft, PublishedYaml
from workflow_engine.conversion import convert
from workflow_engine.decisions import read_definition
from workflow_engine.merging import merge_yaml


def commented_xml(draft: BaseDraft) -> str:
    """Returns the draft's BPMN or DMN, in which the comments of its YAML are XML comments."""
    if "#" not in draft.yaml:
        return draft.xml
    return convert(read_definition(draft.xml), "xml", yaml=draft.yaml).text


def keep_yaml(draft: BaseDraft, version: Published) -> None:
    """Stores the YAML of a draft that has just been published, if it may have comments."""
    if "#" in draft.yaml:
        PublishedYaml.objects.get_or_create(**_key(type(draft), version), defaults={"text": draft.yaml})


def yaml_of(model: type[BaseDraft], version: Published) -> str | None:
    """Returns the YAML that a version was published from or with."""
    if version.definition.format == "yaml":
        return version.source
    return PublishedYaml.objects.filter(**_key(model, version)).values_list("text", flat=True).first()


def yaml_following(draft: BaseDraft, base: Published | None, version: Published) -> str:
    """Returns the YAML of an unedited draft that moves on to a newer version, with the draft's comments."""
    was, now = (it.source if it and it.definition.format == "yaml" else None for it in (base, version))
    if now is None:
        return draft.yaml
    if "#" not in draft.yaml or draft.yaml == was:
        return now
    return merge_yaml(was, draft.yaml, now, default="theirs").text


def _key(model: type[BaseDraft], version: Published) -> dict[str, object]:
    return {"kind": model._meta.model_name, "definition_id": version.definition_id, "number": version.number}
