"""Live updates: one tailer in each web process follows history for all of its websockets."""

from workflow_engine.api.live.consumer import LiveConsumer
from workflow_engine.api.live.threads import in_thread

__all__ = ["LiveConsumer", "in_thread"]
