"""The ways in which a draft or a version leaves the designer as a file, or comes back into a draft."""

from dataclasses import asdict
from typing import Literal

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from pydantic import BaseModel

from designer import exporting
from designer.diagrams import Data
from designer.drafts.repository import Content, Drafts
from designer.views.editor import Diagram, xml_file
from designer.views.endpoints import endpoint, read_body
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.conversion import convert
from workflow_engine.decisions import read_definition


class Export(Diagram):
    yaml: str = ""
    format: Literal["yaml", "xml"]


class WhichVersion(BaseModel):
    id: str
    number: int


@endpoint(Capability.VIEW)
def export(request: HttpRequest) -> Data:
    body = read_body(request, Export)
    return asdict(convert(read_definition(body.xml), body.format, yaml=body.yaml))


@requires(Capability.VIEW)
def download(request: HttpRequest, repository: type[Drafts], pk: int) -> HttpResponse:
    draft = get_object_or_404(repository(request.user).all(), pk=pk)
    return xml_file(exporting.commented_xml(draft), draft.file_name)


@endpoint(Capability.VIEW)
def version_content(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    """Returns the texts of a draft that restores a version. Without `yaml`, the draft keeps its own."""
    body, drafts = read_body(request, WhichVersion), repository(request.user)
    draft, version = drafts.get(pk), drafts.version(body.id, body.number)
    yaml = exporting.yaml_of(type(draft), version)
    return {"xml": Content.of(version.definition).xml} | ({"yaml": yaml} if yaml else {})
