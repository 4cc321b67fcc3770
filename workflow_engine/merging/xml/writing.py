"""Writes a tree, with the text that it was read from wherever that still holds."""

import re

from workflow_engine.definition.bpmn.xml import NAMESPACES
from workflow_engine.definition.reading import unused
from workflow_engine.merging.xml.tree import ATTRIBUTE, Node, Scope, escaped, is_declaration, local, unquoted


def write(document: Node, other_root: Node) -> str:
    """The root declares those of the other root's prefixes that the text has come to use."""
    written = []
    for node in document.parts():
        written.append(node.lead)
        written.append(_root(node, other_root.scope) if node.name else node.opening)
    return "".join(written) + document.content[1]


def _root(root: Node, other: Scope) -> str:
    spare = {prefix: uri for prefix, uri in other.uris.items() if prefix not in root.scope.uris}
    known = set(root.scope.namespaces.values())
    new = {prefix: uri for prefix, uri in spare.items() if other.namespaces[prefix] not in known}
    name, opening, scope = _opening(root, root.outer.declaring(new))
    rest = _rest(root, name, scope)
    text = opening + rest
    used = {p: uri for p, uri in spare.items() if re.search(rf"""[<\s"'>]{re.escape(p)}:\w""", text)}
    return opening + _declarations(used) + rest


def _element(node: Node, outer: Scope) -> str:
    if not node.name:
        return node.opening
    if node.source is not None and outer.covers(node.outer):
        return node.source
    name, opening, scope = _opening(node, outer)
    return opening + _rest(node, name, scope)


def _rest(node: Node, name: str, scope: Scope) -> str:
    """What follows the attributes."""
    body = "".join([part.lead + _element(part, scope) for part in node.parts()]) + node.content[1]
    ending = node.opening[len(node.opening.rstrip("/> \t\n")) :]
    if ending.endswith("/>"):
        return f">{body}</{name}>" if body else ending
    return f"{ending}{body}</{name}>" if body or node.source else " />"


def _opening(node: Node, outer: Scope) -> tuple[str, str, Scope]:
    """An element's name, its start tag up to the last attribute, and the scope inside it."""
    names = _Names(node, outer)
    name = names.spell(node.tag, node.name, is_tag=True)
    left = dict(node.attributes)
    written = []
    for space, spelt, equals, quoted in ATTRIBUTE.findall(node.opening):
        if not is_declaration(spelt):
            attribute = node.scope.resolve(spelt) if ":" in spelt else spelt
            if attribute not in left:
                continue
            value = names.value(attribute, left.pop(attribute))
            spelt = names.spell(attribute, spelt)
            quoted = quoted if value == unquoted(quoted) else _quoted(value)
        written.append(space + spelt + equals + quoted)
    written += [f" {names.spell(key)}={_quoted(names.value(key, value))}" for key, value in left.items()]
    return name, f"<{name}{_declarations(names.added)}{''.join(written)}", names.scope


class _Names:
    """Spells the names of one start tag, and declares the prefixes that are missing."""

    def __init__(self, node: Node, outer: Scope) -> None:
        self.node = node
        self.scope = outer.declaring(node.declared)
        self.added: dict[str, str] = {}
        if node.has_markup_in_text:  # which keeps its prefixes
            for prefix, uri in node.scope.uris.items():
                if self.scope.uris.get(prefix) != uri:
                    self._declare(prefix, uri)

    def spell(self, name: str, former: str = "", *, is_tag: bool = False) -> str:
        rest = local(name)
        namespace = name.removesuffix(rest)
        if not namespace:
            if is_tag and self.scope.uris[""]:
                self._declare("", "")
            return rest
        bound = [p for p, found in self.scope.namespaces.items() if found == namespace and (p or is_tag)]
        prefix = former.rpartition(":")[0]
        if bound and prefix not in bound:
            prefix = bound[0]
        elif not bound:
            own = self.node.scope
            uris = [own.uris[p] for p, found in own.namespaces.items() if found == namespace]
            uri = uris[0] if uris else NAMESPACES.get(namespace[:-1], namespace[1:-1])
            prefix = unused(prefix or (namespace[:-1] if namespace.endswith(":") else "ns"), self.scope.uris)
            self._declare(prefix, uri)
        return f"{prefix}:{rest}" if prefix else rest

    def value(self, name: str, value: str) -> str:
        if name == "xsi:type" and value.rpartition(":")[0] in self.node.scope.uris:
            return self.spell(self.node.scope.resolve(value), value, is_tag=True) if self._moved() else value
        return value

    def _moved(self) -> bool:
        return not self.scope.covers(self.node.scope)

    def _declare(self, prefix: str, uri: str) -> None:
        self.added[prefix] = uri
        self.scope = self.scope.declaring({prefix: uri})


def _declarations(uris: dict[str, str]) -> str:
    return "".join(f" xmlns{prefix and ':'}{prefix}={_quoted(uri)}" for prefix, uri in uris.items())


def _quoted(value: str) -> str:
    text = escaped(value).replace('"', "&#34;").replace("\n", "&#10;").replace("\t", "&#9;")
    return f'"{text}"'
