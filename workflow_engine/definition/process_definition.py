"""A process as it was read from a file, with the file's other processes and its problems."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Literal, Self

from workflow_engine.definition.bpmn import xml
from workflow_engine.definition.bpmn.context import Document
from workflow_engine.definition.bpmn.reader import read_bpmn
from workflow_engine.definition.bpmn.writer import write_bpmn
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import Edge, Node, Process, Variable
from workflow_engine.definition.reading import Reading, decode, is_xml, read_file, refusal, suggestion
from workflow_engine.definition.rules import check_rules
from workflow_engine.definition.rules.findings import Finding
from workflow_engine.definition.yaml.reader import read_yaml
from workflow_engine.definition.yaml.writer import write_yaml
from workflow_engine.errors import DefinitionError, Problem

Format = Literal["yaml", "bpmn"]


@dataclass(frozen=True)
class _File:
    source: str
    format: Format
    readings: Sequence[Reading]

    @classmethod
    def read(cls, source: str, format_: Format) -> "_File":
        if format_ == "yaml":
            return cls(source, format_, read_yaml(source))
        # Plain readings, so that a definition does not keep the whole XML tree alive.
        readings = [Reading(r.process, r.problems, r.places) for r in read_bpmn(Document(xml.parse(source)))]
        return cls(source, format_, readings or [Reading()])

    @cached_property
    def definitions(self) -> tuple["ProcessDefinition", ...]:
        return tuple(ProcessDefinition(self, reading) for reading in self.readings)

    def select(self, process: str | None) -> "ProcessDefinition":
        if process is None:
            return max(self.definitions, key=lambda found: (bool(found.nodes), found.process.executable))
        for definition in self.definitions:
            if definition.id == process:
                return definition
        ids = [definition.id for definition in self.definitions]
        remedy = suggestion(process, ids) or f" It has {', '.join(ids)}."
        raise refusal("unknown_reference", f"The file has no process '{process}'.{remedy}")


class ProcessDefinition:
    """An immutable process. Make one with `from_yaml`, `from_bpmn`, `from_source` or `load`.

    Where a file has several processes, the default is the first executable one that has nodes.
    """

    def __init__(self, file: _File, reading: Reading) -> None:
        self._file = file
        self._reading = reading

    @classmethod
    def from_yaml(cls, text: str | bytes, strict: bool = True) -> "ProcessDefinition":
        """Raises `DefinitionError` for text that is not YAML and, if strict, for any error."""
        definition = _File.read(decode(text), "yaml").select(None)
        return definition._without_errors() if strict else definition

    @classmethod
    def from_bpmn(cls, data: str | bytes, process: str | None = None) -> "ProcessDefinition":
        """Raises only for a file that is not BPMN; what cannot run is in `problems`."""
        return _File.read(decode(data), "bpmn").select(process)

    @classmethod
    def from_source(cls, source: str | bytes, process: str | None = None) -> "ProcessDefinition":
        """Reads either format, and raises only for what cannot be read at all."""
        text = decode(source)
        return _File.read(text, "bpmn" if is_xml(text) else "yaml").select(process)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "ProcessDefinition":
        """Reads a file of either format, YAML strictly."""
        definition = cls.from_source(read_file(path))
        return definition._without_errors() if definition.format == "yaml" else definition

    def to_yaml(self, *, layout: bool = True) -> str:
        """Writes this process and then its companions, as one YAML document each."""
        return write_yaml(self._processes(), layout=layout)

    def to_bpmn(self) -> str:
        """Writes BPMN 2.0 XML with the companions. A process read from BPMN keeps all its file holds."""
        return write_bpmn(self._processes(), self.source if self.format == "bpmn" else None)

    @property
    def process(self) -> Process:
        return self._reading.process

    @property
    def id(self) -> str:
        return self.process.id

    @property
    def name(self) -> str | None:
        return self.process.name

    @property
    def version(self) -> str | None:
        return self.process.version

    @property
    def description(self) -> str | None:
        return self.process.description

    @property
    def variables(self) -> tuple[Variable, ...]:
        return self.process.variables

    @property
    def nodes(self) -> tuple[Node, ...]:
        """The top-level nodes. `graph.nodes` has those at every depth."""
        return self.process.nodes

    @property
    def edges(self) -> tuple[Edge, ...]:
        return self.process.edges

    @property
    def source(self) -> str:
        """The whole file as it was written."""
        return self._file.source

    @property
    def format(self) -> Format:
        return self._file.format

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.process)

    @property
    def companions(self) -> tuple["ProcessDefinition", ...]:
        """The file's other processes, empty and non-executable ones included."""
        return tuple(other for other in self._file.definitions if other is not self)

    @cached_property
    def runnable_companions(self) -> tuple["ProcessDefinition", ...]:
        """The companions that deploy with this one: the executable ones with nodes, and those called."""
        chosen = [self, *(other for other in self.companions if other.nodes and other.process.executable)]
        for definition in chosen:
            called = {node.process for node in definition.graph.nodes.values()}
            chosen += [other for other in self.companions if other.id in called and other not in chosen]
        return tuple(chosen[1:])

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """What could not be read, and what breaks the rules, in the order of the file."""
        problems = [*self._reading.problems, *self._file_problems(), *check_rules(self._reading, self.graph)]
        return tuple(
            sorted(dict.fromkeys(problems), key=lambda problem: (problem.line or 0, problem.column or 0))
        )

    def line_of(self, element_id: str) -> int | None:
        """The line of `source` on which a node or an edge is written."""
        return self._reading.place_of(element_id)[0]

    def placed(self, found: Finding) -> Problem:
        """Turns a finding into a problem with the line and column of its key."""
        place = self._reading.place_of(found.element, found.key)
        return Problem(found.severity, found.code, found.message, found.element, *place)

    def __repr__(self) -> str:
        return f"<ProcessDefinition {self.id!r}>"

    def _processes(self) -> list[Process]:
        return [definition.process for definition in (self, *self.companions)]

    def _file_problems(self) -> list[Problem]:
        faults = {
            "empty": not any(process.nodes for process in self._processes())
            and "There is nothing to run. Add a start event and the steps after it.",
            "duplicate_id": any(other.id == self.id for other in self.companions)
            and f"The file has two processes called '{self.id}'. Give each its own id.",
        }
        place = self._reading.place_of(None, "id")
        return [Problem("error", code, message, None, *place) for code, message in faults.items() if message]

    def _without_errors(self) -> Self:
        deployed: list[ProcessDefinition] = [self, *self.runnable_companions]
        problems = [problem for found in deployed for problem in found.problems]
        problems += [problem for other in self.companions for problem in other._reading.problems]
        if errors := [problem for problem in dict.fromkeys(problems) if problem.severity == "error"]:
            raise DefinitionError(errors)
        return self


def merge_into_bpmn(definition: ProcessDefinition, bpmn_xml: str | bytes) -> str:
    """Updates a BPMN file so that it matches a definition.

    What did not change keeps its position, annotations and other tools' attributes. A new element has no
    position unless the definition's `layout` gives one.
    """
    return write_bpmn(definition._processes(), decode(bpmn_xml))
