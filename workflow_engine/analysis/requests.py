"""Reports what a requester could set or read although it is not theirs, and titles that read nothing."""

from collections.abc import Iterator

from workflow_engine.analysis.data_flow import Data, Write, names_in
from workflow_engine.analysis.wording import quoted
from workflow_engine.definition.expressions import expressions_of_process
from workflow_engine.definition.graph import TOP, Graph
from workflow_engine.definition.people import INITIATOR
from workflow_engine.definition.reading import suggestion
from workflow_engine.definition.rules.findings import Findings, warning


def findings(graph: Graph) -> Findings:
    process = graph.process
    if not (process.title or process.access.start or process.access.withdraw):
        return
    data = Data(graph)
    for variable in process.variables if process.access.start and not process.form else ():
        if write := next(_writes_by_others(data, variable.name), None):
            message = (
                f"A requester can fill in '{variable.name}', which {quoted(write.node)} is meant to set. "
                "Give the process a 'form' with only what the requester is to answer."
            )
            yield warning("requester_sets", None, "access", message)
    for key, source in expressions_of_process(process):
        for name in sorted(names_in(source) - {INITIATOR}) if key != "target" else ():
            yield from _read(data, key, name)


def _read(data: Data, key: str, name: str) -> Findings:
    is_written = any(data.scope_of(write) == TOP for write in data.writes.get(name, ()))
    if not (is_written or name in data.locals[TOP] or data.merging_nodes):
        remedy = suggestion(name, {*data.locals[TOP], *data.writes} - {name}) or " Declare it as a variable."
        yield warning("unset_variable", None, key, f"'{key}' reads '{name}', but nothing sets it.{remedy}")
    answer = next((write for write in _writes_by_others(data, name) if write.field), None)
    if answer and key == "title" and data.graph.process.access.start:
        message = (
            f"The requester sees the title, and it reads '{name}', an answer to {quoted(answer.node)}. "
            "Leave it out, unless they are meant to know it."
        )
        yield warning("requester_sees", None, key, message)


def _writes_by_others(data: Data, name: str) -> Iterator[Write]:
    """A task that is sent back to the requester sets only what is theirs."""
    for write in data.writes.get(name, ()):
        is_own = "".join((write.node.assignee or "").split()) == f"={INITIATOR}"
        if data.scope_of(write) == TOP and not is_own:
            yield write
