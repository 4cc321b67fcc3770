"""Names what other engines would act on and this one does not, so that nothing is skipped in silence."""

from collections.abc import Iterable

from workflow_engine.definition.bpmn import xml
from workflow_engine.definition.bpmn.context import Context
from workflow_engine.definition.bpmn.vocabulary import AD_HOC, KIND_OF_TAG, camel, words
from workflow_engine.definition.bpmn.xml import ACTIVITI_FAMILY, BPMN, INTERLOCK, ZEEBE, Element, family
from workflow_engine.definition.keys import KINDS_WITH_KEY
from workflow_engine.definition.model import FormField, Kind, Node, Variable
from workflow_engine.definition.reading import suggestion

READABLE_SCRIPTS = (None, "feel", "juel")
IMPLEMENTATIONS = {
    "class": "The Java class",
    "delegateExpression": "The Java delegate",
    "expression": "The Java expression",
    "type": "The built-in task type",
}

_OWN = words("""
    id completion onIncident intent zone cron output noInputs noOutputs until backoff maxBackoff effect
    timeout rule accept requires verifies into unsupported implied variable field
""")
_PROCESS = f"{BPMN}process"
_OWN_OF_TAG = {
    _PROCESS: "completion onIncident",
    f"{BPMN}timerEventDefinition": "zone cron",
    f"{BPMN}multiInstanceLoopCharacteristics": "until",
}
"""Those that do not stand on a node."""
_UNDERSTOOD = words("""
    taskDefinition ioMapping loopCharacteristics script calledDecision calledElement assignmentDefinition
    taskSchedule formDefinition userTaskForm versionTag topic assignee candidateGroups dueDate collection
    elementVariable inputOutput in out failedJobRetryTimeCycle decisionRef resultVariable
    resultVariableName errorCodeVariable errorMessageVariable formData formProperty
""")
_WITHOUT_MEANING_HERE = words("""
    async asyncBefore asyncAfter exclusive jobPriority taskPriority historyTimeToLive
    isStartableInTasklist modelerTemplate modelerTemplateVersion modelerTemplateIcon userTask properties
    formFieldValidation autoStoreVariables
""")
_LISTENER = "Put the work in a service task with a handler."
_FORM = "List the fields under 'form'."
_REMEDIES = {
    **dict.fromkeys(("executionListener", "executionListeners", "taskListener", "taskListeners"), _LISTENER),
    **dict.fromkeys(("taskHeaders", "field"), "Pass the values as 'inputs'."),
    **dict.fromkeys(("formKey", "formRef"), _FORM),
    "candidateUsers": "Use 'assignee' or 'groups': a task with neither is open to everyone.",
    "elementIndexVariable": "Use loopCounter, which counts from 1.",
    "skipExpression": "Lead a flow around the task with an exclusive gateway.",
}


def script_language(task: Element) -> str | None:
    language = xml.attribute(task, "scriptFormat", "scriptLanguage")
    return language and ("feel" if "feel" in language.lower() else language.lower())


def why_unsupported(node: Node, carriers: list[Element]) -> str | None:
    """`carriers` are the node's element and its event definitions."""
    element = carriers[0]
    if element.tag == AD_HOC:
        return (
            "An ad-hoc subprocess cannot run. Use a subprocess whose inclusive gateway picks the activities."
        )
    if element.get("eventGatewayType") == "Parallel":
        return "A parallel event-based gateway cannot run. Use one start event with 'parallel_multiple'."
    if (
        node.kind is Kind.SCRIPT_TASK
        and not node.expression
        and xml.text(xml.child(element, f"{BPMN}script"))
    ):
        return (
            f"A {script_language(element)} script cannot run. Write it as a FEEL 'expression', "
            "or use a service task with a Python handler."
        )
    for mapping in xml.extensions(element, *family("inputOutput")):
        for language in map(script_language, mapping.iter(*family("script"))):
            if language not in READABLE_SCRIPTS:
                return f"A {language} script in a mapping cannot run. Write it as a FEEL expression."
    if node.handler or node.kind not in KINDS_WITH_KEY["handler"]:
        return None
    remedy = "cannot run. Write a Python handler or an external worker, and name it in 'handler'."
    for carrier in carriers:
        for name, what in IMPLEMENTATIONS.items():
            if (value := xml.attribute(carrier, *family(name))) and not value.startswith("external"):
                return f"{what} '{value}' {remedy}"
        if xml.extensions(carrier, *family("connector")):
            return f"A connector {remedy}"
    return None


def report_ignored(context: Context, carriers: Iterable[Element]) -> None:
    names: dict[str, None] = {}
    for carrier in carriers:
        names |= {str(name): None for name, value in carrier.attrib.items() if value}
        names |= {entry.tag: None for entry in xml.extensions(carrier)}
        _report_own(context, carrier)
        for association in xml.children(
            carrier, f"{BPMN}dataInputAssociation", f"{BPMN}dataOutputAssociation"
        ):
            if xml.text(xml.child(association, f"{BPMN}transformation", f"{BPMN}assignment")):
                context.ignore("A data association's expression is ignored. Use 'inputs' and 'outputs'.")
    for qualified in names:
        name = xml.local(qualified)
        if qualified.startswith(INTERLOCK) and name not in _OWN:
            context.report(
                "error", "unknown_key", f"Unknown setting 'interlock:{name}'.{suggestion(name, _OWN)}"
            )
        elif qualified.startswith((ZEEBE, *ACTIVITI_FAMILY)) and not _is_accounted_for(name):
            remedy = _REMEDIES.get(
                name, "There is no such setting here; check that the process does without it."
            )
            context.ignore(f"'{name}' is ignored. {remedy}")


def _report_own(context: Context, carrier: Element) -> None:
    """Our own settings where they are not read. Those of a node are judged by its kind."""
    is_node = carrier.tag in KIND_OF_TAG
    taken = (
        _OWN - words(" ".join(_OWN_OF_TAG.values())) if is_node else words(_OWN_OF_TAG.get(carrier.tag, ""))
    )
    for qualified in (*carrier.attrib, *(entry.tag for entry in xml.extensions(carrier))):
        name = xml.local(str(qualified))
        is_shared = name == "id" or (name == "variable" and carrier.tag == _PROCESS)
        if str(qualified).startswith(INTERLOCK) and name in _OWN - taken and not is_shared:
            context.ignore(f"'interlock:{name}' is ignored on a {xml.local(carrier.tag)}. Move or remove it.")
    for tag, model in (("variable", Variable), ("field", FormField)):
        known = [camel(key) for key in model.model_fields]
        for entry in xml.extensions(carrier, INTERLOCK + tag):
            for name in (str(name) for name in entry.attrib if name not in known):
                remedy = suggestion(name, known) or " Remove it."
                context.ignore(f"'{name}' on the {tag} '{entry.get('name', '')}' is ignored.{remedy}")


def _is_accounted_for(name: str) -> bool:
    return (
        name in _UNDERSTOOD or name in _WITHOUT_MEANING_HERE or name in IMPLEMENTATIONS or name == "connector"
    )
