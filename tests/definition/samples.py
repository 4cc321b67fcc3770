"""Short ways to write definitions and to ask about them."""

from importlib.resources import files
from textwrap import dedent

from lxml import etree

from workflow_engine.definition import ProcessDefinition

EXAMPLES = {
    name: (files("workflow_engine") / "examples" / f"{name}.yaml").read_text(encoding="utf-8")
    for name in ("order", "trip", "record-update")
}
NAMESPACES = {
    "bpmn": "http://www.omg.org/spec/BPMN/20100524/MODEL",
    "bpmndi": "http://www.omg.org/spec/BPMN/20100524/DI",
    "dc": "http://www.omg.org/spec/DD/20100524/DC",
    "di": "http://www.omg.org/spec/DD/20100524/DI",
    "zeebe": "http://camunda.org/schema/zeebe/1.0",
    "camunda": "http://camunda.org/schema/1.0/bpmn",
    "flowable": "http://flowable.org/bpmn",
    "modeler": "http://camunda.org/schema/modeler/1.0",
    "interlock": "urn:interlock:bpmn:1",
    "acme": "urn:acme",
}


def draft(text):
    return ProcessDefinition.from_yaml(dedent(text), strict=False)


def yaml_node(keys):
    """The one node of a process, written as the inside of a flow mapping."""
    return draft(f"id: p\nnodes:\n  - {{id: n, {keys}}}").nodes[0]


def bpmn(content, roots="", attributes=""):
    """A file whose process 'p' holds `content`, from line 3 on."""
    declared = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items() if prefix != "bpmn")
    return (
        f'<definitions xmlns="{NAMESPACES["bpmn"]}" {declared} targetNamespace="urn:t" {attributes}>\n'
        f'<process id="p">\n{content}\n</process>{roots}</definitions>'
    )


def drawn(content, roots="", attributes=""):
    return ProcessDefinition.from_bpmn(bpmn(content, roots, attributes))


def select(xml, path):
    return etree.fromstring(xml.encode()).xpath(path, namespaces=NAMESPACES)


def found(definition, severity="error"):
    return [
        (problem.code, problem.element) for problem in definition.problems if problem.severity == severity
    ]


def processes(definition):
    return {each.id: each.process for each in (definition, *definition.companions)}
