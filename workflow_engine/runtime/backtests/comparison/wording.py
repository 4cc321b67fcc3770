"""Says what differs, in sentences for an analyst: what was, and what would be."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from workflow_engine.analysis.wording import listed, quoted, without_made_up_ids
from workflow_engine.core.state import event_types
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.model import GATEWAYS, Kind
from workflow_engine.runtime.backtests import values
from workflow_engine.runtime.backtests.comparison import phrases
from workflow_engine.runtime.backtests.comparison.facts import About, Ending, Fact, Facts
from workflow_engine.runtime.backtests.outcomes import Aspect, Difference
from workflow_engine.runtime.backtests.records import Course, Stop, StopKind
from workflow_engine.text import shortened

_LONGEST_MESSAGE = 240
_TOLD = (StopKind.INPUTS, StopKind.INCIDENT)
"""At the node where they part, the sentence has said these already."""
WAS, NOW = 0, 1


def with_stop(found: Difference, stop: Stop) -> Difference:
    if found.aspect is Aspect.ANSWER or (stop.node_id == found.node and stop.kind in _TOLD):
        return found
    return replace(found, now=f"{found.now} The replay stops: {stop.reason}")


def in_call(call: Difference, inner: Difference, called: Course) -> Difference:
    """Tells a difference inside a called process at the call."""
    process = called.graph.process
    lead = f"In '{process.name or process.id}', at '{inner.title}': "
    return replace(call, headline=lead + inner.headline, was=lead + inner.was, now=lead + inner.now)


def in_caller(outer: Difference, called: Course) -> Difference:
    """Tells a difference in a caller at the last step of the instance that it called."""
    graph, lead = called.graph, f"In its caller, at '{outer.title}': "
    entered = (node for kind, node, _, _ in reversed(called.events) if kind == event_types.ACTIVITY_ENTERED)
    node = graph.nodes[
        next((it for it in entered if it in graph.nodes and it not in graph.listeners), None)
        or graph.process.nodes[0].id
    ]
    headline, was, now = (lead + it for it in (outer.headline, outer.was, outer.now))
    title = " ".join(node.title.split())
    return Difference(graph.process.id, node.id, title, outer.aspect, headline, was, now, called.instance.id)


class Wording:
    def __init__(self, before: Facts, after: Facts, stops: Sequence[Stop]) -> None:
        self._sides, self._stops = (before, after), stops
        self._graphs = after.course.graph, before.course.graph

    def at(self, node: str, aspect: Aspect, headline: str, was: str, now: str) -> Difference:
        graph = next((it for it in self._graphs if node in it.nodes), self._graphs[0])
        title = " ".join(graph.nodes[node].title.split()) if node in graph.nodes else node
        shown_at = graph.shown_at(node) or self._first_node()  # a listener is not in the diagram
        instance = self._sides[WAS].course.instance
        return Difference(instance.definition_id, shown_at, title, aspect, headline, was, now, instance.id)

    def of_start(self) -> Difference:
        now = self._stops[0].reason if self._stops else "Would not be started."
        return self.at(self._first_node(), Aspect.ANSWER, "Cannot start as it did", "Started.", now)

    def of_stop(self, stop: Stop, was: str | None = None) -> Difference:
        was = was or f"Got no further than {self._name(stop.node_id)}."
        return self.at(stop.node_id, Aspect.ANSWER, stop.reason.rstrip("."), was, stop.reason)

    def of_states(self) -> Difference:
        states = (side.course.instance.state for side in self._sides)
        was, now = (phrases.STATES.get(state, phrases.RUNNING)[side] for side, state in enumerate(states))
        last = self._sides[NOW].all[-1].node if self._sides[NOW].all else self._first_node()
        return self.at(last, Aspect.STATE, "Ends otherwise", was, now)

    def of_callees(self, call: Fact, before: str | None, after: str | None) -> Difference:
        was = f"Called '{before}'." if before else "Has not called anything yet."
        now = f"Would call '{after}'." if after else "Would not call anything."
        return self.at(call.node, Aspect.PATH, "Calls another process", was, now)

    def of_facts(self, was: Fact | None, now: Fact | None) -> Difference:
        fact = min(filter(None, (now, was)), key=lambda it: it.rank)
        if fact.about is About.VARIABLE:
            found = self._of_variable(fact, was, now)
        elif fact.about is About.END:
            found = self._of_ends(fact, was, now)
        elif fact.about is About.BEGINNING:
            found = self._of_beginning(fact, is_new=was is None)
        else:
            found = self._of_values(fact, was, now)
        which = ", ".join(self._iteration(*it) for it in fact.place)
        lead = f"{which.capitalize()}: " if which and fact.about is not About.BEGINNING else ""
        return replace(found, was=lead + found.was, now=lead + found.now)

    def _of_variable(self, fact: Fact, was: Fact | None, now: Fact | None) -> Difference:
        name = fact.detail
        sides = zip((was, now), self._sides, strict=True)
        held = (it.value if it else side.course.variables.get(name, values.MISSING) for it, side in sides)
        if not now and (held_up := self._held_up(NOW, fact)):
            return self._of_hold_up(fact, f"Completed {self._name(fact.node)}.", held_up)
        path, before, after = values.contrast(name, *held)
        headline = f"Gives {shortened(name, values.LONGEST)} another value"
        after = "would not be set" if after == values.NOT_SET else f"would be {after}"
        return self.at(fact.node, Aspect.VARIABLES, headline, f"{path} was {before}.", f"{path} {after}.")

    def _of_beginning(self, fact: Fact, *, is_new: bool) -> Difference:
        name, texts = self._name(fact.node), phrases.SENTENCES[About.BEGINNING]
        headline = "Is reached, and was not" if is_new else "Is no longer reached"
        if fact.value == "iteration":
            name = f"{self._iteration(*fact.place[-1])} of {name}"
            headline = "Runs more often" if is_new else "Runs less often"
        elif fact.value == "undo":
            name = f"the compensation of {name}"
            headline = "Is compensated, and was not" if is_new else "Is no longer compensated"
        elif any(fact.node in graph.listeners for graph in self._graphs):
            headline = "Runs, and did not" if is_new else "No longer runs"
        was, now = (texts[2], texts[1]) if is_new else (texts[0], texts[3])
        return self.at(fact.node, Aspect.PATH, headline, was.format(name), now.format(name))

    def _of_values(self, fact: Fact, was: Fact | None, now: Fact | None) -> Difference:
        about = About.INPUTS if fact.about is About.CALL else fact.about
        (aspect, headline), texts = phrases.ASPECTS[about], phrases.SENTENCES[about]
        if about is About.INPUTS and was and now and was.value[0] != now.value[0]:
            calls = f"Called '{was.value[0]}'.", f"Would call '{now.value[0]}'."
            return self.at(fact.node, aspect, "Calls another handler", *calls)
        shown = (
            phrases.contrasted(about, was.value, now.value)
            if was and now
            else [phrases.shown(about, fact.value)] * 2
        )
        before = texts[WAS].format(shown[WAS]) if was else self._held_up(WAS, fact) or texts[2]
        if not now and (held_up := self._held_up(NOW, fact)):
            return self._of_hold_up(fact, before, held_up)
        after = texts[NOW].format(shown[NOW]) if now else texts[3]
        return self.at(fact.node, aspect, headline if now else after.rstrip("."), before, after)

    def _of_ends(self, fact: Fact, was: Fact | None, now: Fact | None) -> Difference:
        if was and now and was.value[0] == now.value[0]:
            return self._of_ways(was, now)
        before = self._ending(WAS, fact.node, was)
        if was and was.value[1:] and (node := self._graphs[1].nodes.get(was.node)) and node.kind in GATEWAYS:
            before = f"Went on to {listed(self._named(was.value[1:]))}."
        if now and (stop := self._stop_at(now)):
            return self.of_stop(stop, before)
        return self.at(fact.node, Aspect.PATH, self._headline(now), before, self._ending(NOW, fact.node, now))

    def _of_ways(self, was: Fact, now: Fact) -> Difference:
        ways = was.value[1:], now.value[1:]
        old, new = (listed(self._named(it)) for it in ways)
        node = now.detail or now.node
        before = f"Went on to {old}." if old else self._stuck_after(WAS, was)[1]
        lost, gained = (
            list((Counter(ways[side]) - Counter(ways[1 - side])).elements()) for side in (WAS, NOW)
        )
        fewer, more = listed(self._named(lost)), listed(self._named(gained))
        if more:
            headline = (
                f"Goes to {more} instead of {fewer}"
                if fewer
                else f"{'Also goes' if old else 'Goes'} to {more}"
            )
        else:
            headline = f"No longer goes to {fewer}"
        stuck_at, after = (None, f"Would go on to {new}.") if new else self._stuck_after(NOW, now)
        found = self.at(
            stuck_at or node, Aspect.PATH, "Has an incident" if stuck_at else headline, before, after
        )
        return replace(found, node_was=next(iter(lost), None), node_now=next(iter(gained), None))

    def _of_hold_up(self, fact: Fact, was: str, now: str) -> Difference:
        end = self._open_end(NOW, fact)
        if end and (stop := self._stop_at(end)):
            return self.of_stop(stop, was)
        aspect = Aspect.DECISION if fact.about is About.DECISION else Aspect.PATH
        return self.at(fact.node, aspect, self._headline(end), was, now)

    def _headline(self, end: Fact | None) -> str:
        return phrases.ENDINGS[_how(end)][2] + (self._cause(NOW, end) if end else "")

    def _open_end(self, side: int, fact: Fact) -> Fact | None:
        """How that side's token at the fact's node ended, if it did not complete."""
        ends = (it for it in reversed(self._sides[side].all) if it.about is About.END)
        end = next((it for it in ends if (it.node, it.place) == (fact.node, fact.place)), None)
        return end if end and end.value[0] != Ending.COMPLETED else None

    def _held_up(self, side: int, fact: Fact) -> str | None:
        end = self._open_end(side, fact)
        return self._ending(side, fact.node, end) if end else None

    def _ending(self, side: int, node: str, end: Fact | None) -> str:
        how = _how(end)
        text = phrases.ENDINGS[how][side].format(self._name(node) + (self._cause(side, end) if end else ""))
        incidents = self._sides[side].incidents.values()
        message = next((message for _, token, message in incidents if end and token == end.activity), "")
        return f"{text}: {shortened(message, _LONGEST_MESSAGE)}" if how == Ending.INCIDENT else text

    def _stuck_after(self, side: int, end: Fact) -> tuple[str | None, str]:
        """Where a token that took no flow has an incident, and the sentence for it."""
        for node, token, message in self._sides[side].incidents.values():
            if token == end.activity or not all(node in graph.nodes for graph in self._graphs):
                text = phrases.ENDINGS[Ending.INCIDENT][side].format(self._name(node))
                return node, f"{text}: {shortened(message, _LONGEST_MESSAGE)}"
        return None, ("Went no further.", "Would go no further.")[side]

    def _cause(self, side: int, end: Fact) -> str:
        """The event that interrupted a token is the next to be entered."""
        course = self._sides[side].course
        later = islice(course.events, end.event, None) if end.value[0] == Ending.CANCELLED else ()
        id_ = next((node for kind, node, _, _ in later if kind == event_types.ACTIVITY_ENTERED), None)
        node = course.graph.nodes.get(id_ or "")
        return (
            f" by {self._name(node.id)}"
            if node and node.kind in (Kind.BOUNDARY, Kind.EVENT_SUBPROCESS)
            else ""
        )

    def _stop_at(self, end: Fact) -> Stop | None:
        stops = self._stops if end.value[0] in (Ending.WAITING, Ending.CANCELLED) else ()
        return next(
            (it for it in stops if it.node_id == end.node and it.activity in (None, end.activity)), None
        )

    def _named(self, nodes: Sequence[str]) -> list[str]:
        return [self._name(it) + f" {nodes.count(it)} times" * (nodes.count(it) > 1) for it in nodes]

    def _name(self, node: str) -> str:
        graph = next((it for it in self._graphs if node in it.nodes), None)
        if graph is None:
            return f"'{node}'"
        name = without_made_up_ids(graph, f" {quoted(graph.nodes[node])}").lstrip()
        other = self._graphs[1] if graph is self._graphs[0] else self._graphs[0]
        has_twin = node not in other.nodes and any(
            it.label == graph.nodes[node].label for it in other.nodes.values()
        )
        return f"{name} ({node})" if has_twin and graph.nodes[node].label else name

    def _iteration(self, node: str, index: int) -> str:
        is_loop = any(node in graph.nodes and graph.nodes[node].loop for graph in self._graphs)
        return f"{'round' if is_loop else 'item'} {index + 1}"

    def _first_node(self) -> str:
        entered = (
            node
            for kind, node, _, _ in self._sides[WAS].course.events
            if kind == event_types.ACTIVITY_ENTERED
        )
        known = (
            node for node in entered if node in self._graphs[0].nodes and self._graphs[0].shown_at(node or "")
        )
        return next(known, None) or next((it.id for it in self._graphs[0].entry_nodes(TOP)), TOP)


def _how(end: Fact | None) -> str | None:
    return end.value[0] if end else None
