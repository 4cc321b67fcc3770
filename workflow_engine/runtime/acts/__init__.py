"""What an operator can do to one instance. Each act is declared once, in `entries.py`.

An instance's buttons and dialogs, REST, batches, scenarios and the simulation all follow from the entry, and
the act's method in `runtime/instance.py` only calls it. Nothing here needs Django.
"""

from workflow_engine.runtime.acts import kinds
from workflow_engine.runtime.acts.act import Act
from workflow_engine.runtime.acts.entries import ACTS, in_state

__all__ = ["ACTS", "Act", "in_state", "kinds"]
