"""A backtest's summary as text."""

from collections.abc import Iterator, Sequence

from workflow_engine.decisions import DecisionDefinition
from workflow_engine.runtime.backtests.rules import TableChange, rule_changes
from workflow_engine.runtime.backtests.selection import Draft
from workflow_engine.runtime.backtests.summary import Group, Sum, Summary, Sums
from workflow_engine.text import counted, printable

_NAMED = 3
"""How many instances of a group are named."""


def worded(draft: Draft, summary: Summary, variable: str | None) -> str:
    """`variable` is the number to add up."""
    summed = variable if variable in summary.variables else None
    parts = [_overview(draft, summary, summed), *(_group(group, summed) for group in summary.groups)]
    if isinstance(draft, DecisionDefinition) and summary.replayed:
        parts += map(_table, rule_changes(draft, summary))
    parts.append(_skipped(summary))
    if variable and not summed and summary.replayed:
        others = f" These are: {', '.join(summary.variables)}." if summary.variables else ""
        parts.append(iter([f"No sums, because {variable!r} is not one of the numbers.{others}"]))
    paragraphs = ("\n".join(map(printable, part)) for part in parts)
    return "\n\n".join(filter(None, paragraphs))


def _overview(draft: Draft, summary: Summary, variable: str | None) -> Iterator[str]:
    if not summary.replayed:
        relation = "that evaluated" if isinstance(draft, DecisionDefinition) else "of"
        verdict = "could be replayed" if summary.skipped else "was found"
        yield f"No instance {relation} '{draft.id}' {verdict}."
        return
    changed = f"{summary.changed:,}" if summary.changed else "none"
    yield f"Of {counted(summary.replayed, 'instance')} replayed, {changed} would have gone differently."
    if summary.stopped:
        yield f"The replay of {summary.stopped:,} stopped where history lacks an answer."
    if summary.on_other_versions:
        yield f"{summary.on_other_versions:,} did not run on the live version, so may differ anyway."
    if variable:
        yield _sums(variable, summary.sums, summary.replayed)


def _group(group: Group, variable: str | None) -> Iterator[str]:
    place = group.node if group.title == group.node else f"{group.title} ({group.node})"
    yield f"{group.count:,} at {place}: {group.headline}"
    for example in group.examples[:1]:
        yield f"  was: {example.was}"
        yield f"  now: {example.now}"
    if variable:
        yield f"  {_sums(variable, group.sums, group.count)}"
    yield f"  {_some([example.instance for example in group.examples], group.count)}"


def _sums(variable: str, sums: Sums, count: int) -> str:
    before, after = (_sum(it, count) for it in sums.of(variable))
    return f"Sum of {variable}: {before}" + (f"; with the draft {after}" if after != before else "")


def _sum(total: Sum, count: int) -> str:
    amounts = " + ".join(f"{amount:,f} {code}".rstrip() for code, amount in sorted(total.amounts.items()))
    return f"{amounts or 0}" + (f" ({count - total.count:,} without a number)" if total.count < count else "")


def _some(instances: Sequence[str], count: int) -> str:
    return ", ".join(instances[:_NAMED]) + (f" and {count - _NAMED:,} more" if count > _NAMED else "")


def _table(table: TableChange) -> Iterator[str]:
    rows: list[tuple[str, int, int, str, str]] = [
        (f"rule {rule.number}" if rule.number else "removed", rule.before, rule.after, rule.trend, rule.text)
        for rule in table.rules
        if rule.trend != "same"
    ]
    others = {"no match": table.unmatched, "fails": table.failed}
    rows += [(name, *counts, "", "") for name, counts in others.items() if any(counts)]
    before, after = table.evaluations
    times = counted(before, "time") + (f", and {after:,} with the draft" if after != before else "")
    yield f"'{table.title}' was evaluated {times}." + (
        "" if rows else " Every rule fires as often as it did."
    )
    if rows:
        yield f"  {'':10}{'was':>8}{'now':>8}"
    for name, was, now, trend, text in rows:
        yield f"  {name:10}{was:8,}{now:8,}  {trend:7}{text}".rstrip()


def _skipped(summary: Summary) -> Iterator[str]:
    for reason, skipped in summary.reasons.items():
        yield f"{skipped.count:,} skipped: {reason}"
        yield f"  {_some(skipped.instances, skipped.count)}"
