"""Making and saving drafts, and keeping them in step with what is deployed."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Manager
from django.utils import timezone
from django.utils.text import slugify

from designer import diagrams, published, yaml_view
from designer.call_graph import Published
from designer.models import BaseDraft, Draft, new_token
from workflow_engine.decisions import read_definition
from workflow_engine.definition import ProcessDefinition
from workflow_engine.errors import DefinitionError
from workflow_engine.runtime.deployments.versions import digest_of


@dataclass(frozen=True)
class Content:
    xml: str
    yaml: str = ""
    typed: str = ""

    @classmethod
    def of(cls, definition: ProcessDefinition) -> "Content":
        return cls(definition.to_bpmn(), definition.source if definition.format == "yaml" else "")


@dataclass(frozen=True)
class Shelf:
    """What differs between drafts of processes and drafts of decisions."""

    drafts: "Manager[Any]"
    describe: Callable[[str], tuple[str, str | None, str | None]]
    """The id, the name and the description in a file's text."""
    content: Callable[[str], Content]
    latest: Callable[[], Mapping[str, Published]]


def _describe(source: str) -> tuple[str, str | None, str | None]:
    definition = ProcessDefinition.from_bpmn(source)
    return definition.id, definition.name or definition.process.pool, definition.description


PROCESSES = Shelf(
    Draft.objects,
    _describe,
    lambda source: Content.of(ProcessDefinition.from_source(source)),
    published.latest_versions,
)


def _fill(draft: BaseDraft, content: Content, author: str, shelf: Shelf) -> BaseDraft:
    if content.xml != draft.xml:
        draft.definition_id, name, description = shelf.describe(content.xml)
        draft.name = name or draft.name or draft.definition_id
        draft.description, draft.edited = description or "", True
    draft.xml, draft.yaml, draft.typed = content.xml, content.yaml, content.typed
    draft.revision, draft.updated_by, draft.updated_at = new_token(), author, timezone.now()
    return draft


def create(content: Content, author: str, name: str = "", shelf: Shelf = PROCESSES) -> BaseDraft:
    """`name` is used if the process has none."""
    draft = _fill(shelf.drafts.model(name=name), content, author, shelf)
    draft.save()
    return draft


def create_named(content: Content, name: str, author: str) -> BaseDraft:
    """A new process made from another: publishing it never replaces the original."""
    taken = {*published.latest_versions(), *Draft.objects.values_list("definition_id", flat=True)}
    id_ = re.sub(r"^[^a-z]+", "", slugify(name)[:60]) or "process"
    return create(Content(diagrams.renamed(content.xml, name, id_, taken), content.yaml), author)


def import_file(name: str, definition: ProcessDefinition, author: str) -> BaseDraft:
    if definition.format == "yaml" and (obstacles := yaml_view.obstacles(definition)):
        raise DefinitionError(obstacles)
    return create(Content.of(definition), author, PurePath(name).stem)


@transaction.atomic
def save(
    pk: int,
    content: Content,
    *,
    revision: str,
    parents: Collection[str],
    author: str,
    shelf: Shelf = PROCESSES,
) -> BaseDraft:
    """Saves over one of the `parents` revisions. If someone else has saved since, the result is a copy."""
    draft: BaseDraft = shelf.drafts.select_for_update().get(pk=pk)
    if draft.revision not in parents and content != Content(draft.xml, draft.yaml, draft.typed):
        # A copy made for a save whose answer was lost is used again.
        draft = shelf.drafts.filter(revision__in=parents).first() or type(draft)(
            base_version=draft.base_version
        )
    _fill(draft, content, author, shelf).revision = revision
    _recognise_base(draft)
    draft.save()
    return draft


def _recognise_base(draft: BaseDraft) -> None:
    """After a restore or an undo, the draft may be its published version again."""
    if draft.edited and (base := published.base_of(draft)) and base.digest == digest_of(draft.xml):
        draft.edited = False


def adopt_deployments(shelf: Shelf = PROCESSES) -> Mapping[str, Published]:
    """Gives every deployed file a draft, and returns the latest deployment by id."""
    latest = shelf.latest()
    linked = {d.published_as: d for d in shelf.drafts.filter(published_as__in=latest).defer("xml", "yaml")}
    # A file's processes are deployed one by one, but drawn together.
    covered = {latest[id_].digest for id_ in linked if id_}
    for id_, deployment in latest.items():
        draft = linked.get(id_)
        if draft is None and deployment.digest not in covered:
            covered.add(deployment.digest)
            main = latest.get(read_definition(deployment.source).id, deployment)
            _mirror(main if main.digest == deployment.digest else deployment, None, shelf)
        elif draft and draft.base_version != deployment.number and not (draft.edited or draft.typed):
            _mirror(deployment, draft, shelf)
    return latest


def _mirror(deployment: Published, untouched: BaseDraft | None, shelf: Shelf) -> None:
    fresh = _fill(shelf.drafts.model(), shelf.content(deployment.source), deployment.author or "", shelf)
    fields: dict[str, Any] = {
        name: getattr(fresh, name)
        for name in ("xml", "yaml", "revision", "definition_id", "name", "description")
    }
    fields |= {"published_as": deployment.definition_id, "base_version": deployment.number, "edited": False}
    fields |= {"updated_by": fresh.updated_by, "updated_at": deployment.created_at}
    if untouched:
        shelf.drafts.filter(pk=untouched.pk, revision=untouched.revision).update(**fields)
        return
    try:
        with transaction.atomic():
            shelf.drafts.create(**fields)
    except IntegrityError:
        pass  # Another request has just made it.


def summary(draft: BaseDraft, latest: Published | None) -> dict[str, Any]:
    """What the pages say about a draft. `latest` is the newest version of the process with its id."""
    own = latest is not None and draft.published_as == draft.definition_id
    has_new_id = latest is None and draft.published_as
    if not (own or has_new_id):
        status = {"tone": "neutral", "words": "Draft copy" if latest or draft.base_version else "Draft"}
    elif draft.edited:
        status = {"tone": "warning", "words": f"Changed since v{draft.base_version}"}
    else:
        status = {"tone": "success", "words": f"Published v{draft.base_version}"}
    return {
        "key": draft.key,
        "id": draft.pk,
        "name": draft.name,
        "definitionId": draft.definition_id,
        "revision": draft.revision,
        "edited": draft.edited,
        "version": latest and latest.number,
        "behind": bool(latest and own and latest.number != draft.base_version),
        "status": status,
    }
