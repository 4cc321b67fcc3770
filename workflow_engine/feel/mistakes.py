"""Faults that show without running an expression, although its syntax is right."""

from collections.abc import Iterable, Iterator

from workflow_engine.feel import tree
from workflow_engine.feel.calls import unknown_function
from workflow_engine.feel.errors import Undefined
from workflow_engine.feel.library import BUILT_INS
from workflow_engine.feel.run import Run
from workflow_engine.feel.scope import Reference
from workflow_engine.feel.temporal_text import read_temporal

_CONSTANTS = {"true": "true", "false": "false", "null": "null", "none": "null"}
_CONSTRUCTORS = ("date", "time", "date and time", "duration")


def mistakes_in(root: tree.Node, references: Iterable[Reference]) -> Iterator[str]:
    for reference in references:
        if isinstance(reference.node, tree.Call):
            yield from _in_call(reference.name, reference.node)
        elif reference.text.lower() in _CONSTANTS and reference.text != "none":
            yield f"write {_CONSTANTS[reference.text.lower()]}, not {reference.text}"
    for node in root.walk():
        if isinstance(node, tree.ContextLiteral) and len(set(node.keys)) < len(node.keys):
            yield "a context has the same key twice"
        elif isinstance(node, tree.TemporalLiteral):
            try:
                read_temporal(node.text)
            except Undefined as reason:
                yield str(reason)


def _in_call(name: str, call: tree.Call) -> Iterator[str]:
    literals = [argument.value for argument in call.arguments if isinstance(argument, tree.Literal)]
    if (function := BUILT_INS.get(name)) is None:
        yield unknown_function(name)
    elif not function.takes(len(call.arguments), call.names):
        yield f"wrong arguments; write {function!r}"
    elif name in _CONSTRUCTORS and len(literals) == len(call.arguments):
        run = Run({})
        function.call(run, literals, call.names)
        yield from run.problems
