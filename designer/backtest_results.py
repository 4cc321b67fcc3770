"""Turns a backtest into what the Publish dialog shows."""

from collections.abc import Iterator, Sequence
from decimal import MAX_PREC, Decimal, localcontext
from typing import Any, cast

from designer.call_graph import Definition, deployed_together
from designer.diagrams import Data
from designer.drafts.repository import Drafts
from workflow_engine import DecisionDefinition, ProcessDefinition
from workflow_engine.queries import backtests
from workflow_engine.runtime.backtests.outcomes import Difference, Outcome
from workflow_engine.runtime.backtests.rules import rule_changes
from workflow_engine.runtime.backtests.summary import OTHER_REASONS, OTHERS, Count, Group, Sum, Summary, Sums


def result_data(drafts: Drafts, definition: Definition, summary: Summary) -> Data:
    """Describes the whole backtest so far."""
    variables = summary.variables
    is_process = isinstance(definition, ProcessDefinition)
    return {
        "same": summary.same,
        "changed": summary.changed,
        "skipped": summary.skipped,
        "stopped": summary.stopped,
        "onOtherVersions": summary.on_other_versions,
        "variables": variables,
        "sums": _sums_data(summary.sums, variables),
        "changedSums": _sums_data(summary.changed_sums, variables),
        "groups": [_group_data(group, variables) for group in summary.groups],
        "reasons": [
            {"key": reason, "count": skipped.count}
            for reason, skipped in sorted(summary.reasons.items(), key=lambda item: -item[1].count)
        ],
        "elements": list(_elements(drafts, definition, summary)) if is_process else None,
        "tables": _tables(definition, summary) if isinstance(definition, DecisionDefinition) else None,
    }


def instances_data(user: Any, outcomes: Sequence[Outcome], summary: Summary) -> list[Data]:
    """Lists the changed and skipped ones, each with the key of its group or reason in the summary."""
    listed = [outcome for outcome in outcomes if not outcome.is_same]
    labels = backtests.labels(user, [outcome.instance for outcome in listed])
    groups, rows = {_key(group, group.headline) for group in summary.groups}, []
    for outcome in listed:
        if found := outcome.difference:
            key = _key(found, found.headline if _key(found, found.headline) in groups else OTHERS)
        else:
            key = outcome.skipped if outcome.skipped in summary.reasons else OTHER_REASONS
        business_key, created = labels.get(outcome.instance, (None, None))
        numbers = {name: _amounts({it.currency: it.value}) for name, it in outcome.before.numbers.items()}
        rows.append(
            outcome.to_dict()
            | {"key": key, "businessKey": business_key, "created": created, "numbers": numbers}
        )
    return rows


def _key(place: Group | Difference, headline: str) -> str:
    return "\n".join((place.process, place.node, headline))


def _group_data(group: Group, variables: Sequence[str]) -> Data:
    shown = {
        name: getattr(group, name) for name in ("process", "node", "title", "headline", "count", "stopped")
    }
    return shown | {"key": _key(group, group.headline), "sums": _sums_data(group.sums, variables)}


def _sums_data(sums: Sums, variables: Sequence[str]) -> Data:
    return {name: _sum_data(*sums.of(name)) for name in variables}


def _sum_data(before: Sum, after: Sum) -> Data:
    with localcontext(prec=MAX_PREC):
        change = {
            currency: after.amounts.get(currency, Decimal()) - before.amounts.get(currency, Decimal())
            for currency in before.amounts | after.amounts
        }
    return {
        "count": before.count,
        "before": _amounts(before.amounts),
        "after": _amounts(after.amounts),
        "change": _amounts({currency: amount for currency, amount in change.items() if amount}),
    }


def _amounts(amounts: dict[str, Decimal]) -> list[tuple[str, str]]:
    """As text, since a browser's numbers would round them."""
    return [(str(amount), currency) for currency, amount in sorted(amounts.items())]


def _elements(drafts: Drafts, definition: Definition, summary: Summary) -> Iterator[Data]:
    """Yields the nodes and flows of the draft, and then those that it no longer has."""
    for process in deployed_together(definition).values():
        nodes, flows = summary.nodes.get(process.id, {}), summary.flows.get(process.id, {})
        if not nodes:
            continue
        version = drafts.find_version(process.id)
        draft, live = _described(process), _described(version.definition) if version else {}
        # What only an older version has is known by its id alone.
        older = {id_: {"title": id_, "within": []} for id_ in nodes if id_ not in draft and id_ not in live}
        for id_ in draft | live | older:
            shown = draft.get(id_) or live.get(id_) or older[id_]
            count = (flows if shown.get("isFlow") else nodes).get(id_, Count())
            place = {"process": process.id, "id": id_, "inDraft": id_ in draft, "inLive": id_ in live}
            yield shown | place | vars(count)


def _described(process: Definition) -> dict[str, Data]:
    graph = cast(ProcessDefinition, process).graph

    def within(node_id: str) -> list[str]:
        return [it for it in graph.ancestors(node_id) if it in graph.nodes and it != node_id]

    nodes = {id_: {"title": node.title, "within": within(id_)} for id_, node in graph.nodes.items()}
    flows = {
        id_: {
            "title": f"{nodes[edge.source]['title']} → {nodes[edge.target]['title']}",
            "within": within(edge.source),
            "isFlow": True,
            "target": edge.target,
            "isBranch": len(graph.outgoing[edge.source]) > 1,
        }
        for id_, edge in graph.edges.items()
    }
    return {**nodes, **flows}


def _tables(definition: DecisionDefinition, summary: Summary) -> list[Data]:
    decisions = {it.id: it for it in definition.decisions}
    tables = []
    for table in rule_changes(definition, summary):
        decision = decisions[table.decision]
        rules = [vars(rule) | {"trend": rule.trend} for rule in table.rules]
        for shown, rule in zip(rules, decision.rules, strict=False):
            shown |= {"when": rule.when, "then": rule.then, "description": rule.description}
        inputs = [it.title for it in decision.inputs]
        outputs = [it.label or it.name or decision.title for it in decision.outputs]
        tables.append(vars(table) | {"rules": rules, "inputs": inputs, "outputs": outputs})
    return tables
