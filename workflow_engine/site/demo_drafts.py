"""Puts the demo's drafts into the designer, which the engine's own packages do not know."""

from django.contrib.auth import get_user_model

from designer.drafts.decisions import DecisionDrafts
from designer.drafts.processes import ProcessDrafts
from designer.drafts.repository import Content, Drafts
from workflow_engine import DecisionDefinition, ProcessDefinition
from workflow_engine.examples.demo_instances import MANAGER


def add(changed: ProcessDefinition | DecisionDefinition) -> None:
    """Makes the draft of a published definition hold a change that is not published."""
    author = get_user_model()._default_manager.get_by_natural_key(MANAGER)
    drafts: Drafts = (ProcessDrafts if isinstance(changed, ProcessDefinition) else DecisionDrafts)(author)
    if draft := drafts.holding(changed.id):
        drafts.overwrite(draft, Content.of(changed))
