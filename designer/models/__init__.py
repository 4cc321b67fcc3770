from designer.models.drafts import BaseDraft, DecisionDraft, Draft, DraftPart, Scenario, new_token
from designer.models.merges import CopyMerge, VersionMerge
from designer.models.published_yaml import PublishedYaml
from designer.models.reviews import ReviewStep
from designer.models.tabs import Tab, TypedText
from designer.models.threads import Comment, Mention, Thread

__all__ = [
    "BaseDraft",
    "Comment",
    "CopyMerge",
    "DecisionDraft",
    "Draft",
    "DraftPart",
    "Mention",
    "PublishedYaml",
    "ReviewStep",
    "Scenario",
    "Tab",
    "Thread",
    "TypedText",
    "VersionMerge",
    "new_token",
]
