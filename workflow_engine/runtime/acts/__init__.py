"""What an operator can do to one instance. Each act is declared once, in `entries.py`.

The instance's methods, its page's buttons and dialogs, REST, batches, scenarios and the simulation all
follow from the entry. Nothing here needs Django.
"""

from workflow_engine.runtime.acts import kinds
from workflow_engine.runtime.acts.act import Act
from workflow_engine.runtime.acts.entries import ACTS, in_state

__all__ = ["ACTS", "Act", "in_state", "kinds"]
