from designer.models.drafts import BaseDraft, DecisionDraft, Draft, DraftPart, Scenario, new_token
from designer.models.tabs import Tab

__all__ = ["BaseDraft", "DecisionDraft", "Draft", "DraftPart", "Scenario", "Tab", "new_token"]
