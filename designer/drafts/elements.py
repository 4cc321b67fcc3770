"""The elements of a BPMN or DMN file that can be commented on, and how to find them again after a change."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from designer.models import BaseDraft, Draft
from workflow_engine.decisions.dmn import document
from workflow_engine.decisions.dmn.document import DMN
from workflow_engine.definition.bpmn import xml
from workflow_engine.definition.bpmn.xml import BPMN, BPMNDI
from workflow_engine.text import shortened

LONGEST_TITLE = 120
_NOT_SETTINGS = ("id", "name", "default", "sourceRef", "targetRef")
_EXTENSIONS = f"{BPMN}extensionElements"
_TABLE_PARTS = ("rule", "input", "output")
_GENERATED_ID = re.compile(r"^[A-Z][A-Za-z]*_[0-9a-z]+$|[0-9a-fA-F]{8}|^_")
_POSITIONAL_ID = re.compile(r"(.+_rule\d+|input|output)(_\d+)?")
"""YAML gives rules and columns no ids, so they are numbered anew whenever it is converted."""


@dataclass(frozen=True, eq=False)
class Element:
    id: str
    kind: str
    """Its XML tag."""
    title: str
    name: str = ""
    """Its name or text. For a rule, its cells."""
    drawing: str = ""
    """The id of its shape or line in the diagram, which stays when the canvas changes the element's id."""
    sources: Sequence[str] = ()
    targets: Sequence[str] = ()
    """The ids of the elements before and after it. A flow has its ends, and a rule has its decision."""
    settings: str = ""


def elements_of(draft: BaseDraft, source: str) -> Mapping[str, Element]:
    """Reads `source`, which is the draft's XML or was."""
    return _read(source, isinstance(draft, Draft))


@lru_cache(maxsize=4)  # Each save begins with the text that the one before has left.
def _read(source: str, is_process: bool) -> Mapping[str, Element]:
    found = _in_bpmn(xml.parse(source)) if is_process else _in_dmn(document.parse(source))
    return {element.id: element for element in found if element.id}


def _in_bpmn(root: xml.Element) -> Iterator[Element]:
    drawn = root.iter(f"{BPMNDI}BPMNShape", f"{BPMNDI}BPMNEdge")
    drawings = {xml.unprefixed(it.get("bpmnElement", "")): it.get("id", "") for it in drawn}
    nodes = {it.get("id", ""): it for it in root.iterdescendants(f"{BPMN}*") if it.get("id")}
    titles = {id_: _title(node) for id_, node in nodes.items()}
    sources, targets = defaultdict(list), defaultdict(list)
    for id_, node in nodes.items():
        source, target = (xml.unprefixed(node.get(end, "")) for end in ("sourceRef", "targetRef"))
        if source in nodes and target in nodes:
            sources[id_], targets[id_] = [source], [target]
            sources[target].append(source)
            targets[source].append(target)
        elif host := node.get("attachedToRef"):
            sources[id_].append(host)
    for id_, node in nodes.items():
        name, title = _name(node), titles[id_]
        if not name and node.get("sourceRef") and sources[id_] and targets[id_]:
            title = f"{titles[sources[id_][0]]} → {titles[targets[id_][0]]}"
        ends = sources[id_], targets[id_]
        yield Element(id_, xml.local(node.tag), title, name, drawings.get(id_, ""), *ends, _settings(node))


def _in_dmn(root: xml.Element) -> Iterator[Element]:
    drawings = {it.get("dmnElementRef"): it.get("id", "") for it in root.iter(f"{document.DMNDI}*")}
    for node in xml.children(root, f"{DMN}*"):
        id_, title = node.get("id", ""), _title(node)
        yield Element(id_, xml.local(node.tag), title, _name(node), drawings.get(id_, ""))
        for table in xml.children(node, f"{DMN}decisionTable"):
            for kind in _TABLE_PARTS:
                for number, part in enumerate(xml.children(table, DMN + kind), 1):
                    cells = [xml.text(text) or "-" for text in part.iter(f"{DMN}text")]
                    name = "\n".join([part.get("name", ""), *cells])
                    label = kind != "rule" and (part.get("label") or part.get("name") or "".join(cells[:1]))
                    words = f"Column {_short(label)}" if label else f"{kind.capitalize()} {number}"
                    yield Element(part.get("id", ""), kind, f"{words} of {title}", name, sources=(id_,))


def _short(text: str) -> str:
    return shortened(" ".join(text.split()), LONGEST_TITLE)


def _name(node: xml.Element) -> str:
    is_note = node.tag.endswith("}textAnnotation")
    return (
        (xml.text(xml.child(node, f"{BPMN}text", f"{DMN}text")) or "")
        if is_note
        else node.get("name", "").strip()
    )


def _title(node: xml.Element) -> str:
    id_ = node.get(f"{xml.INTERLOCK}id") or node.get("id", "")
    if name := _name(node) or (not _GENERATED_ID.search(id_) and id_):
        return _short(name)
    return re.sub(r"(?=[A-Z])", " ", xml.local(node.tag)).capitalize()


def _settings(node: xml.Element) -> str:
    parts = (node, *(part for it in node if it.tag == _EXTENSIONS for part in it.iterdescendants("*")))
    values = (f"{key!s}={value!s}" for it in parts for key, value in it.items() if key not in _NOT_SETTINGS)
    return " ".join(sorted(values))


def counterparts(
    before: Iterable[Element], after: Iterable[Element], *, deleted: bool = False
) -> dict[Element, Element]:
    """Maps each element to what it has become. One that is gone, or could be several, is left out.

    If they were `deleted` some time ago, it takes more than standing in the same place to be one of them.
    """
    old, new = set(before), set(after)
    found: dict[Element, Element] = {}
    new_ids: dict[str, str] = {}

    def pair(key: Callable[[Element], Hashable], *, in_place: bool = False) -> None:
        groups: dict[Hashable, tuple[list[Element], list[Element]]] = defaultdict(lambda: ([], []))
        for side, (elements, ids) in enumerate(((old, new_ids), (new, {}))):
            for it in elements:
                if (value := key(it)) and (it.sources or it.targets or not in_place):
                    ends = (frozenset(ids.get(id_, id_) for id_ in end) for end in (it.sources, it.targets))
                    groups[(value, *ends) if in_place else value][side].append(it)
        for olds, news in groups.values():
            if len(olds) == len(news) == 1:
                found[olds[0]], new_ids[olds[0].id] = news[0], news[0].id
                old.remove(olds[0])
                new.remove(news[0])

    # From the surest sign to the weakest. An id alone comes late, as another element may have taken it.
    pair(lambda it: (it.id, it.kind, it.name))
    pair(lambda it: it.drawing and it.name and (it.drawing, it.name))
    pair(lambda it: (_is_positional(it) or it.kind not in _TABLE_PARTS) and (it.kind, it.name), in_place=True)
    pair(lambda it: not (deleted and _is_positional(it)) and it.id)
    pair(lambda it: it.drawing)
    pair(lambda it: it.name and it.kind not in _TABLE_PARTS and (it.kind, it.name))
    # A flow's place is known only once its ends are, and so takes a second round.
    for _ in range(2):
        pair(lambda it: (it.kind, it.name), in_place=True)
        if not deleted:
            pair(lambda it: it.kind not in _TABLE_PARTS and (it.kind, it.settings), in_place=True)
    return found


def _is_positional(element: Element) -> bool:
    return element.kind in _TABLE_PARTS and bool(_POSITIONAL_ID.fullmatch(element.id))
