"""Parts of pages that follow the engine. The server renders them, and the browser morphs them in."""

from monitor.live.regions import region

__all__ = ["region"]
