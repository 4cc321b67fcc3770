"""The acts that a page offers, as plain data. Whether a user may use them is for the page to decide."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from workflow_engine.core.evidence import numbering
from workflow_engine.core.state.lifecycle import TRANSITIONS
from workflow_engine.core.state.run import Run
from workflow_engine.runtime.acts import kinds
from workflow_engine.runtime.acts.act import MOST_TRIED
from workflow_engine.runtime.acts.entries import ACTS, in_state
from workflow_engine.runtime.inspection.stages import Action, Stage
from workflow_engine.runtime.operations import public_ids
from workflow_engine.text import shortened

MOST = 8
"""How many buttons one place shows. Those for a multi-instance stage's other items come as these go."""
LONGEST_TITLE = 30
OPEN_TASK = "task"
"""The name of an offer that is no act, but a link to a user task."""


@dataclass(frozen=True)
class Offer:
    name: str
    label: str
    instance_id: str
    arguments: Mapping[str, str] = field(default_factory=dict)
    """Those that are chosen already. The dialog asks for the others."""


@dataclass(frozen=True)
class InstanceOffers:
    lifecycle: list[Offer]
    with_reason: list[Offer]
    """Acts that a click performs, offered once more for an operator who wants to give a reason."""
    menu: list[Offer]
    others: list[str]
    """The names of the allowed acts whose buttons stand beside a variable, a timer or a notice."""
    has_ended: bool


def on_instance(run: Run, stages: Mapping[str, Stage]) -> InstanceOffers:
    instance = run.instance
    # A stage's and an attempt's own acts come from `on_stage`.
    acts = [
        it for it in ACTS.values() if it.in_menu or not isinstance(it.subject, kinds.Stage | kinds.Attempt)
    ]
    allowed = [act for act in acts if in_state(act, instance.state) is act and act.is_possible(run, {})]
    lifecycle = [act for act in allowed if act.name in TRANSITIONS]
    at_once = [act for act in lifecycle if not act.asks_first]
    return InstanceOffers(
        [Offer(act.name, act.label, instance.id) for act in lifecycle],
        [Offer(act.name, f"{act.label} with a reason…", instance.id) for act in at_once]
        + list(islice(_stages_with_reason(run, stages), MOST)),
        [Offer(act.name, f"{act.label}…", instance.id) for act in allowed if act.in_menu],
        [act.name for act in allowed if not act.in_menu and act not in lifecycle],
        instance.state.ended,
    )


def _stages_with_reason(run: Run, stages: Mapping[str, Stage]) -> Iterator[Offer]:
    troubled = [stage for stage in stages.values() if stage.state in ("unknown", "failed")]
    offered = {it.node_id: it.name for stage in troubled for it in stage.actions if it in ("retry", "verify")}
    stuck = dict.fromkeys(it.node_id for it in run.incidents.all() if it.node_id not in stages)
    offered |= {node_id: "retry" for node_id in stuck if not ACTS["retry"].refusal(run, {"node": node_id})}
    for verified, verifier in run.graph.verifier.items():
        if offered.get(verified) == "verify":  # either does the same
            offered.pop(verifier.id, None)
    for node_id, name in offered.items():
        title = shortened(run.title(node_id or ""), LONGEST_TITLE)
        label = f"{ACTS[name].label} “{title}” with a reason…"
        yield Offer(name, label, run.instance.id, {"node": node_id or ""})


def on_node(run: Run, node_id: str) -> list[Offer]:
    """The acts of the menu that can be applied to one node, or to a token there."""
    instance_id, move = run.instance.id, ACTS["move_token"]
    tokens = [f"{node_id}@{token.id}" for token in run.activities.find("node_id", node_id)]
    sources = islice(move.choices(run, "source", {}), MOST_TRIED)
    movable = list(islice((it for it in tokens if not move.refusal(run, {"source": it})), MOST_TRIED))
    found = []
    if any(move.is_possible(run, {"source": token}) for token in movable):
        found.append(Offer("move_token", "Move its token…", instance_id, {"source": node_id}))
    if movable:
        found.append(Offer("cancel_token", "Cancel its token…", instance_id, {"node": node_id}))
    elif not tokens and any(not move.refusal(run, {"source": it, "target": node_id}) for it, _ in sources):
        found.append(Offer("move_token", "Move a token here…", instance_id, {"target": node_id}))
    for act in ACTS.values():
        given = {act.subject.name: node_id} if act.in_menu and isinstance(act.subject, kinds.Node) else None
        if given and not act.refusal(run, given):
            found.append(Offer(act.name, f"{act.label} here{'…' * act.asks_first}", instance_id, given))
    return found


def on_stage(
    run: Run, actions: Sequence[Action], here: str | None = None, *, each: bool = False
) -> list[Offer]:
    """A label names its stage, unless that is the stage `here`. With `each`, an offer is for one token."""
    alike = Counter((action.name, action.node_id) for action in actions)
    found: dict[str, Offer] = {}
    for action in actions[: MOST * MOST]:
        is_one_of_many = alike[action.name, action.node_id] > 1
        stage = "" if action.node_id == here else f" “{run.title(action.node_id or '')}”"
        if action.name != "complete":
            target = action.activity_id if each and action.activity_id else action.node_id
            offer = _remedy(run, action, target or "", stage, is_one_of_many=is_one_of_many)
        elif not is_one_of_many:
            offer = Offer(
                OPEN_TASK, f"Open task{stage}", run.instance.id, {"attempt": action.attempt_id or ""}
            )
        else:
            continue
        attempt = offer.arguments.get("attempt")
        found.setdefault(f"{offer.name} {attempt}" if attempt else offer.label, offer)
    return list(found.values())


def _remedy(run: Run, action: Action, target: str, stage: str, *, is_one_of_many: bool) -> Offer:
    name, instance_id, attempt_id = action.name, run.instance.id, action.attempt_id or ""
    if action.variable:
        return Offer("set_variables", f"Set {action.variable}", instance_id, {"name": action.variable})
    if (doubt := run.doubts.get(action.attempt_id)) and not doubt.succeeded:
        label = f"Settle {doubt.name}" if is_one_of_many else f"Settle “{doubt.title}”"
        return Offer(name, label, doubt.called_id, {"attempt": doubt.id})
    act = ACTS[name]
    if isinstance(act.subject, kinds.Attempt):
        attempt = public_ids.record(run, run.attempts, attempt_id, "attempt")
        which = f" {numbering.label(run, attempt)}" if is_one_of_many else stage
        return Offer(name, f"{act.label}{which}", instance_id, {"attempt": attempt_id})
    label = "Verify again" if name == "verify" else f"{act.label}{' all' * is_one_of_many}{stage}"
    return Offer(name, label, instance_id, {"node": target})
