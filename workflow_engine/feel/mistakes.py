"""Faults that show without running an expression, although its syntax is right."""

from collections.abc import Iterable, Iterator, Mapping

from workflow_engine.feel import tree
from workflow_engine.feel.calls import unknown_function
from workflow_engine.feel.errors import Undefined, excerpt
from workflow_engine.feel.library import BUILT_INS, dates
from workflow_engine.feel.run import Run
from workflow_engine.feel.scope import Reference, Scope, scoped_children
from workflow_engine.feel.temporal_text import read_temporal
from workflow_engine.text import nearest

_CONSTANTS = {"true": "true", "false": "false", "null": "null", "none": "null"}
_DATA = (tree.Literal, tree.TemporalLiteral, tree.ListLiteral, tree.ContextLiteral, tree.Arithmetic)

Entries = Mapping[str, tree.Node | None]
"""What the expression's own names stand for; None where only a run can tell, as with a parameter."""


def mistakes_in(root: tree.Node, references: Iterable[Reference]) -> Iterator[str]:
    for reference in references:
        if not reference.called and reference.text.lower() in _CONSTANTS and reference.text != "none":
            yield f"write {_CONSTANTS[reference.text.lower()]}, not {reference.text}"
    yield from _below(root, {})


def _below(node: tree.Node, own: Entries) -> Iterator[str]:
    entries: Entries = {}
    match node:
        case tree.Call():
            yield from _in_call(node, own)
        case tree.ContextLiteral():
            entries = dict(zip(node.keys, node.values, strict=True))
            if len(entries) < len(node.keys):
                yield "a context has the same key twice"
        case tree.TemporalLiteral():
            try:
                read_temporal(node.text)
            except Undefined as reason:
                yield str(reason)
    for child, inner in scoped_children(node, Scope()):
        if not isinstance(child, tree.Name | tree.Literal):
            # In a filter, a key of the item may hide any name.
            outer = dict.fromkeys(own) if inner.in_filter else own
            bound = {name: entries.get(name) for name in inner.bound}
            yield from _below(child, {**outer, **bound} if bound else outer)


def _in_call(call: tree.Call, own: Entries) -> Iterator[str]:
    match call.function:
        case tree.Name(name) if isinstance(literal := own.get(name), tree.FunctionLiteral):
            takes = literal.parameters
            if not (set(call.names) <= set(takes) if call.names else len(call.arguments) == len(takes)):
                yield _wrong_arguments(call, takes, f"{name}({', '.join(takes)})")
        case tree.Name(name) if name in own and not isinstance(own[name], _DATA):
            return
        case tree.Name(name) if name in BUILT_INS:
            yield from _in_built_in(name, call)
        case tree.Name(name) if name in own:
            yield f"{excerpt(name)} is a value, and cannot be called"
        case tree.Name(name):
            functions = (key for key, value in own.items() if isinstance(value, tree.FunctionLiteral))
            yield unknown_function(name, tuple(sorted(functions)))
        case tree.Path(base, name) if _is_data(base, own):
            cause = f"write {name}(...) around it" if name in BUILT_INS else unknown_function(name)
            yield f"a value has no methods; {cause}"


def _is_data(node: tree.Node, own: Entries) -> bool:
    """Whether a path starts at a literal or a variable, and so cannot lead to a function."""
    while isinstance(node, tree.Path | tree.Filter):
        node = node.base
    return isinstance(node, tree.Literal) or (isinstance(node, tree.Name) and node.name not in own)


def _in_built_in(name: str, call: tree.Call) -> Iterator[str]:
    function = BUILT_INS[name]
    literals = [argument.value for argument in call.arguments if isinstance(argument, tree.Literal)]
    if not function.takes(len(call.arguments), call.names):
        parameters = [parameter for signature in function.signatures for parameter in signature.names]
        yield _wrong_arguments(call, parameters, repr(function))
    elif name in dates.CONSTRUCTORS and len(literals) == len(call.arguments):
        run = Run({})
        function.call(run, literals, call.names)
        yield from run.problems


def _wrong_arguments(call: tree.Call, parameters: Iterable[str], usage: str) -> str:
    known = set(parameters)
    for name in (name for name in call.names if name not in known):
        guess = f" (did you mean '{close}'?)" if (close := nearest(name, known)) else ""
        return f"there is no parameter {excerpt(name)}{guess}; write {usage}"
    return f"wrong arguments; write {usage}"
